// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runJob(t *testing.T, arguments ...string) (status int, message string) {
	var out, errs strings.Builder
	status = run(t.Context(), append([]string{"job"}, arguments...), &out, &errs)
	assert.Empty(t, out.String())
	return status, errs.String()
}

func TestWrongJobCommandSaysWhatIsAccepted(t *testing.T) {
	for arguments, want := range map[string]string{
		"--prometheus http://127.0.0.1": "name one job first",
		"7":                             "--prometheus needs a URL",
		"7 --prometheus 127.0.0.1:9090": "--prometheus needs a URL",
		"7 --prometheus http://127.0.0.1 --since week": `--since: "week" is not a duration`,
		"7 --prometheus http://127.0.0.1 --output xml": `--output: "xml" is not one of table, json`,
		"7 8 --prometheus http://127.0.0.1":            `"8" is not a flag`,
	} {
		status, message := runJob(t, strings.Fields(arguments)...)
		assert.Equal(t, misused, status, arguments)
		assert.Contains(t, message, want)
	}
}

func TestServerThatGivesNoReportIsExplained(t *testing.T) {
	const twoJobs = `{"metric": {"job": "lab/nvidia_gpu", "k8s_namespace_name": "a", "nvidia_gpu_job_kind": "job"}, "value": [1, "1"]},
		{"metric": {"job": "lab/nvidia_gpu", "k8s_namespace_name": "b", "nvidia_gpu_job_kind": "job"}, "value": [1, "1"]}`
	for _, c := range []struct {
		code       int
		body, want string
	}{
		{http.StatusUnauthorized, "", "wants credentials"},
		{http.StatusOK, "<html>Sign in</html>", "does not answer as Prometheus does (200 OK)"},
		{http.StatusUnprocessableEntity, `{"status": "error", "error": "too many\nsamples"}`, "refuses a query: too many?samples"},
		{http.StatusOK, `{"status": "success", "data": {"result": []}}`, `no job "train" has been on a GPU in the last 15d`},
		{http.StatusOK, `{"status": "success", "data": {"result": [` + twoJobs + `]}}`, "--cluster lab --kind job --namespace a; or --cluster lab --kind job --namespace b"},
		{0, "", "cannot be reached"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.code)
			fmt.Fprint(w, c.body)
		}))
		if c.code == 0 {
			server.Close()
		}
		status, message := runJob(t, "train", "--prometheus", strings.Replace(server.URL, "//", "//ann:hunter2@", 1))
		server.Close()
		assert.Equal(t, notReported, status)
		assert.Contains(t, message, c.want)
		assert.NotContains(t, message, "hunter2")
	}
}

func TestTokenIsSentAndTheIDStaysText(t *testing.T) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests = append(requests, r.URL.Path+" "+r.Header.Get("Authorization")+" "+r.FormValue("query"))
		fmt.Fprint(w, `{"status": "success"}`)
	}))
	token := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(token, []byte("secret\r\n"), 0o600))
	runJob(t, `a"} or up{b=~".*\`, "--prometheus", server.URL+"/prom/", "--token-file", token, "--since", "1h")
	server.Close()
	require.NotEmpty(t, requests)
	assert.Contains(t, requests[0], `/prom/api/v1/query Bearer secret present_over_time(nvidia_gpu_workload_info{nvidia_gpu_job_id="a\"} or up{b=~\".*\\"}[3600s])`)
}
