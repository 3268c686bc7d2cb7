package node

import (
	"context"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const pauseCheckEvery = time.Second

func (n *Node) paused() bool {
	if n.cfg.NVML.PauseFile == "" {
		return false
	}
	_, err := os.Lstat(n.cfg.NVML.PauseFile)
	return err == nil
}

// watchForPause interrupts the sampler, which may be waiting for the driver.
func (n *Node) watchForPause(ctx context.Context, interrupt func()) {
	if n.cfg.NVML.PauseFile == "" {
		return
	}
	for !n.paused() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pauseCheckEvery):
		}
	}
	interrupt()
}

// interruptIfPaused is for when a fault is found. An operator who does not wait for a pause to begin has not broken the GPU.
func (n *Node) interruptIfPaused() {
	if n.paused() {
		n.interrupt()
	}
}

// sitOutPause returns when the pause file is gone. The state stays paused until the first poll after that has ended.
func (n *Node) sitOutPause() {
	n.options.Logger.Info("Paused: the driver is left alone while the pause file exists", zap.String("path", n.cfg.NVML.PauseFile))
	for n.paused() {
		status := gpu.Status{State: gpu.Paused}
		if err := n.source.Release(); err != nil {
			status.Problems = []gpu.Problem{gpu.Warn("pause", "The driver is still open: "+err.Error()+". Reboot the node.")}
		}
		n.mu.Lock()
		n.status = status
		n.mu.Unlock()
		select {
		case <-n.ctx.Done():
			return
		case done := <-n.requests:
			close(done)
		case <-time.After(pauseCheckEvery):
		}
	}
	n.options.Logger.Info("Resumed: the pause file is gone")
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, d := range n.devices {
		d.outcome = outcome{mig: d.mig}
		d.resumed = true
		d.health.ForgetEvents()
		n.ledger.AddFault(time.Now(), d.device)
	}
}
