package workload

// Owners says which processes have some PIDs. Its zero value says that PIDs could not be looked up.
type Owners struct {
	Known bool
	// ByPID lacks the PIDs that no process has, or has had a moment ago.
	ByPID map[int]Process
}
