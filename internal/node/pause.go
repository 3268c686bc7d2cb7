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

// sitOutPause returns when the pause file is gone. The state stays paused until the first sweep after that has ended.
func (n *Node) sitOutPause() {
	n.options.Logger.Info("Paused: the driver is left alone while the pause file exists", zap.String("path", n.cfg.NVML.PauseFile))
	for n.paused() {
		survey := gpu.Survey{State: gpu.Paused}
		if err := n.source.Release(); err != nil {
			survey.Problems = []gpu.Problem{gpu.Warn("pause", "The driver is still open: "+err.Error()+". Reboot the node.")}
		}
		n.mu.Lock()
		n.survey = survey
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
		d.unknown = true
		d.health.Acquit()
		n.ledger.Fault(time.Now(), d.device)
	}
}
