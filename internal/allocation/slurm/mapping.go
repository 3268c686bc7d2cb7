// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	maxMappingFiles = 4096
	maxMappingFile  = 64 << 10
	// maxJobsOnDevice and maxMappedJobs bound the ids in one file, and in all.
	maxJobsOnDevice = 256
	maxMappedJobs   = 4096
	byteOrderMark   = "\ufeff"
)

var (
	// A file is named after a GPU's index, or that and a GPU instance's id. It has one job id a line.
	mappingName = regexp.MustCompile(`^(\d{1,4})(?:\.(\d{1,4}))?$`)
	mappedJob   = regexp.MustCompile(`^(\d{1,20}|s[0-9A-Z]{13})$`)
)

// withMapping adds to a report the claims of the files that a prolog writes for dcgm-exporter.
func (p *Provider) withMapping(report allocation.Report) (allocation.Report, error) {
	dir := p.MappingDir.Resolve()
	entries, err := host.ReadDir(dir, maxMappingFiles)
	if err != nil {
		return report, gpu.Problem{Cause: err.Error(), Remedy: "Check slurm.job_mapping_dir"}
	}
	jobs := p.jobsByMappedID()
	report.Complete = true
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		target, ok := parseMappingName(entry.Name())
		if !ok {
			continue
		}
		ids, err := readMapping(filepath.Join(dir, entry.Name()))
		if len(report.Claims)+len(ids) > maxMappedJobs {
			return report, fmt.Errorf("%s names more than the limit of %d jobs", dir, maxMappedJobs)
		}
		if err != nil {
			report.Complete = false
			report.Problems = append(report.Problems, gpu.Problem{
				Subject: "Slurm mapping file " + entry.Name(),
				Cause:   fmt.Sprintf("A GPU's Slurm jobs are left out: %v", err),
				Remedy:  "Check the prolog that writes the file",
			})
		}
		for _, id := range ids {
			j := jobs[id]
			if j == nil {
				j = &job{id: workload.Identity{Kind: workload.Slurm, JobID: id}}
			}
			report.Claims = append(report.Claims, j.mappedClaim(target, &p.config))
		}
	}
	return report, nil
}

// jobsByMappedID returns the running jobs under each id that a mapping file can have for them.
func (p *Provider) jobsByMappedID() map[string]*job {
	jobs := map[string]*job{}
	for _, j := range p.jobs {
		if j.id.SlurmPod != "" {
			continue
		}
		jobs[j.id.SLUID] = j
		isSure := j.id.SLUID == "" || j.idIsSure
		if isSure || jobs[j.id.JobID] == nil {
			jobs[j.id.JobID] = j
		}
	}
	return jobs
}

// parseMappingName returns the device that a file is named after, and whether it is a mapping file.
func parseMappingName(name string) (allocation.Target, bool) {
	match := mappingName.FindStringSubmatch(name)
	if match == nil {
		return allocation.Target{}, false
	}
	// The pattern admits only digits.
	index, _ := strconv.Atoi(match[1])
	instance, _ := strconv.Atoi(match[2])
	return allocation.Target{Index: gpu.Some(index), Instance: gpu.When(match[2] != "", instance)}, true
}

// readMapping returns the ids of the jobs in a file, each once.
func readMapping(path string) ([]string, error) {
	data, err := host.ReadFile(path, maxMappingFile)
	if errors.Is(err, fs.ErrNotExist) { // The epilog has just removed it.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var ids []string
	for id := range strings.FieldsSeq(strings.TrimPrefix(string(data), byteOrderMark)) {
		if !mappedJob.MatchString(id) {
			return nil, fmt.Errorf("%s holds %.40q, which is not a job id", path, id)
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		if len(ids) > maxJobsOnDevice {
			return nil, fmt.Errorf("%s names more than the limit of %d jobs", path, maxJobsOnDevice)
		}
	}
	return ids, nil
}
