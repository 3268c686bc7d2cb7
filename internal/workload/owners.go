// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

// Process is a process and its owner.
type Process struct {
	PID int
	// Started tells apart processes that have had the same PID.
	Started uint64
	Name    string
	// OwnerID is its numeric user id. Owner is that user's name, which only a snapshot has.
	OwnerID, Owner string
	Workload       Identity
	// Unplaced is the path of its cgroup, if that is no container's and no job's.
	Unplaced string
	// Gone says that the process has exited since it was last looked up.
	Gone bool
	// Defunct says that it has exited and has not been reaped. HasThreads says that some of its threads have not ended.
	Defunct, HasThreads bool
	// Reused says that another workload had this PID when it was last looked up.
	Reused bool
}

// Owners says which processes have some PIDs. Its zero value says that PIDs could not be looked up.
type Owners struct {
	Known bool
	// ByPID lacks the PIDs that no process has, or has had a moment ago.
	ByPID map[int]Process
}
