// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package jobreport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const maxAnswer = 64 << 20

// Prometheus is a server with Prometheus's query API.
type Prometheus struct {
	// URL may hold a user and a password.
	URL *url.URL
	// Token is a bearer token, or empty.
	Token string
}

// labels are those of a series that a report goes by.
type labels struct {
	Cluster   string `json:"job"`
	Instance  string `json:"instance"`
	Node      string `json:"host_name"`
	GPU       string `json:"hw_id"`
	MIG       string `json:"nvidia_gpu_mig_instance_id"`
	Model     string `json:"nvidia_gpu_model"`
	Namespace string `json:"k8s_namespace_name"`
	Account   string `json:"slurm_account"`
	User      string `json:"user_name"`
	JobKind   string `json:"nvidia_gpu_job_kind"`
	JobID     string `json:"nvidia_gpu_job_id"`
	SlurmID   string `json:"slurm_job_id"`
	XidCode   string `json:"nvidia_gpu_xid_code"`
	Throttle  string `json:"nvidia_gpu_throttle_reason"`
}

// series has Value for an instant query, and Values for one over a range.
type series struct {
	Labels labels   `json:"metric"`
	Value  sample   `json:"value"`
	Values []sample `json:"values"`
}

type sample struct {
	time  time.Time
	value float64
}

// UnmarshalJSON reads [SECONDS, "VALUE"].
func (s *sample) UnmarshalJSON(data []byte) error {
	var pair [2]json.RawMessage
	if err := json.Unmarshal(data, &pair); err != nil {
		return err
	}
	seconds, timeErr := strconv.ParseFloat(string(pair[0]), 64)
	value, valueErr := strconv.ParseFloat(strings.Trim(string(pair[1]), `"`), 64)
	*s = sample{time: time.UnixMilli(int64(math.Round(seconds * 1000))), value: value}
	return errors.Join(timeErr, valueErr)
}

func apiTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// promQL writes a duration, rounded up to a second.
func promQL(d time.Duration) string { return fmt.Sprintf("%.0fs", math.Ceil(d.Seconds())) }

func (p Prometheus) query(ctx context.Context, expression string, at time.Time) ([]series, error) {
	return p.ask(ctx, "query", url.Values{"query": {expression}, "time": {apiTime(at)}})
}

func (p Prometheus) queryRange(ctx context.Context, expression string, from, to time.Time, step time.Duration) ([]series, error) {
	return p.ask(ctx, "query_range", url.Values{"query": {expression}, "start": {apiTime(from)}, "end": {apiTime(to)}, "step": {promQL(step)}})
}

func (p Prometheus) ask(ctx context.Context, endpoint string, form url.Values) ([]series, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.URL.JoinPath("api/v1", endpoint).String(), strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s cannot be reached: %w. Check --prometheus", p.URL.Redacted(), failure.Err)
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return p.read(response)
}

func (p Prometheus) read(response *http.Response) ([]series, error) {
	server := p.URL.Redacted()
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		return nil, fmt.Errorf("%s wants credentials that it was not given (%s). Use --token-file, or USER:PASSWORD@ in the URL", server, response.Status)
	}
	var answer struct {
		Status, Error string
		Data          struct{ Result []series }
	}
	err := json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer)
	switch {
	case err != nil || answer.Status == "":
		return nil, fmt.Errorf("%s does not answer as Prometheus does (%s). Check the URL's path, and whether it leads to a login page", server, response.Status)
	case answer.Status != "success":
		return nil, fmt.Errorf("%s refuses a query: %s", server, answer.Error)
	default:
		return answer.Data.Result, nil
	}
}
