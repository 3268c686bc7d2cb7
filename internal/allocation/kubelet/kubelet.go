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
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	// maxReply leaves room for plugins that offer one id for each MiB of memory.
	maxReply = 64 << 20
	// offerLife is how long the node's offer is trusted. It changes only when a plugin does.
	offerLife = time.Minute
	// warmUp is how long a kubelet that has restarted may answer before it has taken up all its pods again.
	warmUp = 30 * time.Second
	// maxTries bounds the attempts at a request that the kubelet's rate limit refuses.
	maxTries = 6
)

// Options say where the kubelet is, and what else is known of DRA's claims.
type Options struct {
	// Socket need not exist.
	Socket           host.Path
	SystemNamespaces []string
	// Claims is nil where ResourceClaims are not read.
	Claims ClaimReader
}

// Provider reads the kubelet's socket.
type Provider struct {
	// socket is where path led at the last read.
	path   host.Path
	socket string
	dra    draClaims
	// socketTime is when the socket was made. Once it is set, the socket's absence is an outage.
	socketTime time.Time
	// holders are the pods that held a GPU in the last report. Until warmUpEnd, a list that lacks one is not believed.
	holders   map[workload.PodName]bool
	warmUpEnd time.Time

	offer     offer
	offerTime time.Time

	connection *grpc.ClientConn
}

// New returns a Provider.
func New(options Options) *Provider {
	return &Provider{
		path:  options.Socket,
		dra:   draClaims{systemNamespaces: options.SystemNamespaces, reader: options.Claims},
		offer: offer{replicas: map[allocation.Target]int{}},
	}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "kubelet" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string { return p.path.String() }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	p.socket = p.path.Resolve()
	info, err := os.Stat(p.socket)
	if errors.Is(err, fs.ErrNotExist) && p.socketTime.IsZero() {
		return allocation.Report{}, nil
	}
	// A kubelet makes a new socket each time that it starts.
	if err == nil && !info.ModTime().Equal(p.socketTime) {
		p.socketTime = info.ModTime()
		p.warmUpEnd = time.Now().Add(warmUp)
		p.offerTime = time.Time{}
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
	reply, err := call(ctx, client.List, &podresources.ListPodResourcesRequest{})
	if err != nil {
		return allocation.Report{}, err
	}
	list := parseList(reply)
	if p.mayLackPods(list) {
		return allocation.Report{}, errors.New("it has restarted, and does not list all its pods yet")
	}
	p.accept(list)

	if time.Since(p.offerTime) > offerLife || p.offer.lacks(list) {
		if err := p.readOffer(ctx, client, list); err != nil {
			return allocation.Report{}, err
		}
	}
	if len(p.holders) > 0 {
		p.offer.managed = true
	}
	problems := p.dra.update(ctx, list.dra)
	return allocation.Report{
		Claims:     append(list.claims(&p.offer), p.dra.claims(list.dra)...),
		Complete:   p.offer.managed,
		Replicated: len(p.offer.replicas) > 0,
		Active:     list.active,
		Problems:   problems,
	}, nil
}

// mayLackPods reports whether a list comes from a kubelet that is warming up, and lacks a pod that held a GPU before.
func (p *Provider) mayLackPods(list podList) bool {
	if !time.Now().Before(p.warmUpEnd) {
		return false
	}
	for pod := range p.holders {
		if !list.active[pod] {
			return true
		}
	}
	return false
}

// accept ends the warm-up, and remembers who holds a GPU for the next one.
func (p *Provider) accept(list podList) {
	p.warmUpEnd = time.Time{}
	p.holders = map[workload.PodName]bool{}
	for _, a := range list.allocations {
		p.holders[a.owner.PodName()] = true
	}
	for _, a := range list.dra {
		p.holders[a.owner.PodName()] = true
	}
}

func (p *Provider) readOffer(ctx context.Context, client podresources.PodResourcesListerClient, list podList) error {
	reply, err := call(ctx, client.GetAllocatableResources, &podresources.AllocatableResourcesRequest{})
	// Kubelets before 1.23 do not say what they offer, which costs only the shares of replicas.
	unsupported := status.Code(err) == codes.Unimplemented || status.Code(err) == codes.Unknown
	if err != nil && !unsupported {
		return err
	}
	p.offer.update(reply, list)
	p.offerTime = time.Now()
	return nil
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
		connection, err := grpc.NewClient("unix://"+p.socket,
			grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReply), grpc.ForceCodecV2(codec{})))
		if err != nil {
			return nil, err
		}
		p.connection = connection
	}
	return podresources.NewPodResourcesListerClient(p.connection), nil
}

// call tries again while the kubelet's rate limit, which all its clients share, refuses the request.
func call[Request, Reply any](
	ctx context.Context, method func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request,
) (Reply, error) {
	delays := &backoff.ExponentialBackOff{
		InitialInterval:     20 * time.Millisecond,
		Multiplier:          2,
		RandomizationFactor: 0.5,
		MaxInterval:         time.Second,
	}
	return backoff.Retry(ctx, func() (Reply, error) {
		reply, err := method(ctx, request)
		if err != nil && !rateLimited(err) {
			err = backoff.Permanent(err)
		}
		return reply, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(maxTries))
}

// rateLimited goes by the text, because a reply that is too large has the same code.
func rateLimited(err error) bool {
	return status.Code(err) == codes.ResourceExhausted && strings.Contains(err.Error(), "rate limit")
}

// explain puts an error in an operator's terms, with the remedy where there is one.
func (p *Provider) explain(err error) error {
	code := status.Code(err)
	switch {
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
