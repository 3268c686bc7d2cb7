// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	// maxReply leaves room for plugins that offer one id for each MiB of memory.
	maxReply = 64 << 20
	// offerLife is how long the node's offer is trusted. It changes only when a plugin does.
	offerLife = time.Minute
	// warmUp is how long a kubelet that has restarted may answer before it has taken up all its pods again.
	warmUp = 30 * time.Second
)

// Provider reads the kubelet's socket.
type Provider struct {
	socket string
	// made is when the socket was made, once it has been there. From then on its absence is an outage.
	made time.Time
	// holders are the pods that held a GPU in the last report. Until warmTill, a list that lacks one is not believed.
	holders  map[workload.PodName]bool
	warmTill time.Time

	offer   offer
	offerAt time.Time

	connection *grpc.ClientConn
}

// New returns a Provider for a socket, which need not exist.
func New(socket string) *Provider {
	return &Provider{socket: socket, offer: offer{replicas: map[allocation.Target]int{}}}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "kubelet" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string { return p.socket }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	info, err := os.Stat(p.socket)
	if errors.Is(err, fs.ErrNotExist) && p.made.IsZero() {
		return allocation.Report{}, nil
	}
	if err == nil && !info.ModTime().Equal(p.made) {
		p.made = info.ModTime()
		p.warmTill = time.Now().Add(warmUp)
		p.offerAt = time.Time{}
	}
	report, err := p.read(ctx)
	if err != nil {
		_ = p.Close() // A new connection has no back-off to sit out.
		return report, p.explain(err)
	}
	return report, nil
}

func (p *Provider) read(ctx context.Context) (allocation.Report, error) {
	client, err := p.client(ctx)
	if err != nil {
		return allocation.Report{}, err
	}
	list, err := call(ctx, client.List, &podresources.ListPodResourcesRequest{})
	if err != nil {
		return allocation.Report{}, err
	}
	held := parseList(list)
	if !p.believe(held) {
		return allocation.Report{}, errors.New("it has restarted, and does not list all its pods yet")
	}
	if time.Since(p.offerAt) > offerLife || p.offer.lacks(held) {
		allocatable, err := call(ctx, client.GetAllocatableResources, &podresources.AllocatableResourcesRequest{})
		// Kubelets before 1.23 do not say what they offer, which costs only the shares of replicas.
		if code := status.Code(err); err != nil && code != codes.Unimplemented && code != codes.Unknown {
			return allocation.Report{}, err
		}
		p.offer.update(allocatable, held)
		p.offerAt = time.Now()
	}
	return held.report(&p.offer), nil
}

func (p *Provider) believe(held podList) bool {
	for pod := range p.holders {
		if !held.active[pod] && time.Now().Before(p.warmTill) {
			return false
		}
	}
	p.warmTill = time.Time{}
	p.holders = map[workload.PodName]bool{}
	for _, h := range held.list {
		p.holders[h.owner.PodName()] = true
	}
	return true
}

func (p *Provider) client(ctx context.Context) (podresources.PodResourcesListerClient, error) {
	if p.connection == nil || p.connection.GetState() != connectivity.Ready {
		// gRPC logs every attempt that fails, so it is left only those that will succeed.
		trial, err := (&net.Dialer{}).DialContext(ctx, "unix", p.socket)
		if err != nil {
			return nil, err
		}
		_ = trial.Close()
	}
	if p.connection == nil {
		var err error
		p.connection, err = grpc.NewClient("unix://"+p.socket,
			grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply)))
		if err != nil {
			return nil, err
		}
	}
	return podresources.NewPodResourcesListerClient(p.connection), nil
}

// call tries again while the kubelet's rate limit, which all its clients share, refuses the request.
func call[Request, Reply any](
	ctx context.Context, method func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request,
) (Reply, error) {
	delays := &backoff.ExponentialBackOff{InitialInterval: 20 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: time.Second}
	return backoff.Retry(ctx, func() (Reply, error) {
		reply, err := method(ctx, request)
		if err != nil && !rateLimited(err) {
			err = backoff.Permanent(err)
		}
		return reply, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(6))
}

// rateLimited goes by the text, because a reply that is too large has the same code.
func rateLimited(err error) bool {
	return status.Code(err) == codes.ResourceExhausted && strings.Contains(err.Error(), "rate limit")
}

func (p *Provider) explain(err error) error {
	switch code := status.Code(err); {
	case rateLimited(err):
		return gpu.Problem{Cause: "its rate limit refuses every request", Remedy: "Find the client that floods its PodResources socket"}
	case code == codes.ResourceExhausted:
		return fmt.Errorf("its reply is larger than the limit of %d MiB", maxReply>>20)
	case code == codes.DeadlineExceeded || errors.Is(err, context.DeadlineExceeded):
		return context.DeadlineExceeded
	case errors.Is(err, fs.ErrPermission):
		return gpu.Problem{Cause: "the collector may not open " + p.socket, Remedy: "Run it as root"}
	case code == codes.Unavailable || errors.As(err, new(*net.OpError)):
		return gpu.Problem{
			Cause:  "nothing answers on " + p.socket,
			Remedy: "If the kubelet is running, mount the socket's folder and not the socket itself",
		}
	default:
		return err
	}
}

// Close closes the connection. A later Read opens another.
func (p *Provider) Close() error {
	if p.connection == nil {
		return nil
	}
	err := p.connection.Close()
	p.connection = nil
	return err
}
