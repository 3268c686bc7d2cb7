// Package nvml reads GPUs through NVIDIA's management library. It changes no device setting.
//
// The library can crash or block its process, and never unloads, so only a worker process uses this package.
// A Reader must not be used concurrently: overlapping GPM calls crash the driver's library.
package nvml
