// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"cmp"
	"context"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

const (
	// nameTimeout is enough for a healthy name service, whose users are then never shown by their numbers.
	nameTimeout = 200 * time.Millisecond
	// A user without a name is asked about again after retryAfter, and any user is forgotten after unusedFor.
	retryAfter = 5 * time.Minute
	unusedFor  = time.Hour

	parallelLookUps = 4
	maxPasswdFile   = 16 << 20
)

// UserNames goes by numeric user id.
type UserNames map[string]string

// Of returns a user's name, or without one the number.
func (n UserNames) Of(uid string) string { return cmp.Or(n[uid], uid) }

// NameService finds users' names in the background, because LDAP can be slow. It may be used from any goroutine.
type NameService struct {
	lookUp func(uid string) string
	input  deadline.Input[struct{}]

	mu      sync.Mutex
	users   map[string]*knownUser
	waiting []string
}

type knownUser struct {
	name string
	// answered is zero while the answer is awaited.
	used, answered time.Time
}

// NewNameService takes a function that returns a user's name, or nothing.
func NewNameService(lookUp func(uid string) string) *NameService {
	return &NameService{lookUp: lookUp, input: deadline.Input[struct{}]{Timeout: nameTimeout}, users: map[string]*knownUser{}}
}

// Ask says that a user's name will be wanted. It returns at once.
func (s *NameService) Ask(uid string) {
	if uid != "" && s.enqueue(uid) {
		s.input.Start(s.answerAll)
	}
}

func (s *NameService) enqueue(uid string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	u, seen := s.users[uid]
	if !seen {
		u = &knownUser{}
		s.users[uid] = u
	}
	u.used = time.Now()
	retry := u.name == "" && !u.answered.IsZero() && time.Since(u.answered) > retryAfter
	if seen && !retry {
		return false
	}
	u.answered = time.Time{}
	s.waiting = append(s.waiting, uid)
	return true
}

func (s *NameService) answerAll() (struct{}, error) {
	var lookUps sync.WaitGroup
	for range parallelLookUps {
		lookUps.Go(func() {
			for uid := s.next(); uid != ""; uid = s.next() {
				s.store(uid, s.lookUp(uid))
			}
		})
	}
	lookUps.Wait()
	return struct{}{}, nil
}

func (s *NameService) next() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return ""
	}
	uid := s.waiting[0]
	s.waiting = s.waiting[1:]
	return uid
}

func (s *NameService) store(uid, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users[uid].name = name
	s.users[uid].answered = time.Now()
}

// Names returns the names that have come. It waits a moment for a look-up that has just begun, and not for a slow one.
func (s *NameService) Names(ctx context.Context) UserNames {
	names, complete := s.answered()
	if !complete {
		_, _ = s.input.Read(ctx, s.answerAll) // What is late is in a later answer.
		names, _ = s.answered()
	}
	return names
}

func (s *NameService) answered() (names UserNames, complete bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names = UserNames{}
	complete = true
	for uid, u := range s.users {
		switch {
		case u.answered.IsZero():
			complete = false
		case time.Since(u.used) > unusedFor:
			delete(s.users, uid)
		default:
			names[uid] = u.name
		}
	}
	return names, complete
}

// Stuck reports whether look-ups have been running for so long that the operator should hear of it.
func (s *NameService) Stuck() bool { return s.input.Stuck() }

// UserName returns the name that the host gives a user id, or nothing. It can take long.
func (p Proc) UserName(uid string) string {
	// Only the host's own name service knows its LDAP users.
	if filepath.Clean(p.Root) == "/" {
		found, err := user.LookupId(uid)
		if err != nil {
			return ""
		}
		return found.Username
	}
	data, _ := host.ReadFile(filepath.Join(p.Root, "etc/passwd"), maxPasswdFile)
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == uid {
			return strings.ToValidUTF8(fields[0], "?")
		}
	}
	return ""
}
