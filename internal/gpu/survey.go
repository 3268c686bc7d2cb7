package gpu

// Survey is the outcome of a poll as a whole.
type Survey struct {
	State                   NodeState
	Unidentified, Forbidden int
	Settled                 bool
	Problems                []Problem
}

// Xid is a number of Xid errors of one code on one GPU.
type Xid struct {
	UUID        string
	Instance    Opt[int]
	Code, Count int
}
