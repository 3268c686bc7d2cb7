// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	head  = "<?xml version=\"1.0\" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM \"nvsmi_device_v12.dtd\">\n"
	clean = `<nvidia_smi_log>
	<driver_version>570.1</driver_version>
	<gpu id="00000000:01:00.0">
		<uuid>GPU-1</uuid>
		<fan_speed>30 %</fan_speed>
		<fb_memory_usage><total>100 MiB</total><used>25 MiB</used></fb_memory_usage>
		<ecc_errors><volatile><sram_correctable>1</sram_correctable><dram_correctable>2</dram_correctable></volatile></ecc_errors>
		<processes>
			<process_info>
				<pid>7</pid>
				<process_name>python</process_name>
				<used_memory>20 MiB</used_memory>
			</process_info>
		</processes>
	</gpu>
</nvidia_smi_log>
`
)

func resultsOf(t *testing.T, text string) []gpu.Result {
	t.Helper()
	doc, err := parse([]byte(text))
	require.NoError(t, err, text)
	return doc.results()
}

func savedForms() []string {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.Replace(head, " ?>", ` encoding="UTF-16"?>`, 1) + clean)
		return text
	}
	return []string{
		clean, "\ufeff" + head + clean, strings.ReplaceAll(head+clean, "\n", "\r\n"), utf16(unicode.LittleEndian), utf16(unicode.BigEndian),
		"me@host:~$ nvidia-smi -q -x </dev/null\nWARNING: infoROM is corrupted at gpu 0000:01:00.0\n" + head + clean + "me@host:~$ ",
		head + "<!-- saved -->" + strings.ReplaceAll(clean, "30 %", "<!-- deprecated --> 30 % "),
		strings.NewReplacer("\n", "", "\t", "").Replace(head + clean),
		head + strings.Replace(clean, "python", "sh -c 'a && b <\xff\x01\n</process_name>'", 1),
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameResult(t *testing.T) {
	want := resultsOf(t, head+clean)
	require.Equal(t, gpu.Some(0.3), want[0].Reading.Values[gpu.FanSpeed])
	require.Equal(t, []gpu.Process{{PID: 7, Memory: gpu.Some[float64](20 << 20)}}, want[0].Reading.Processes)
	for _, text := range savedForms() {
		assert.Equal(t, want, resultsOf(t, text), text)
	}
}

func TestUnreadableFieldCostsOnlyItself(t *testing.T) {
	for _, bad := range []string{"N/A", "[Not Supported]", "Unknown Error", "", "30", "30 W", "NaN %", "0x1p2 %", "4294967295 %", "-3 %"} {
		want := resultsOf(t, clean)
		delete(want[0].Reading.Values, gpu.FanSpeed)
		assert.Equal(t, want, resultsOf(t, strings.Replace(clean, "30 %", bad, 1)), bad)
	}
	for part, want := range map[string]gpu.Num{"1": gpu.Some(3.0), "N/A": gpu.Some(2.0), "Unknown Error": {}} {
		assert.Equal(t, want, resultsOf(t, strings.Replace(clean, ">1<", ">"+part+"<", 1))[0].Reading.Values[gpu.ECCCorrected])
	}
}

func TestWrongFileNamesItsCauseAndTheRightCommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved")
	entity := `<!DOCTYPE nvidia_smi_log [<!ENTITY x SYSTEM "file://` + path + `">]>` + strings.Replace(clean, "GPU-1", "&x;", 1)
	for text, want := range map[string]string{
		" \n": "is empty",
		"\n======NVSMI LOG======\n\nTimestamp : ": "plain-text report",
		"+---+\n| NVIDIA-SMI 570.1 |\n":           "plain-text table",
		"name, memory.used [MiB]\nT4, 0 MiB\n":    "is CSV",
		head + clean[:200]:                        "is cut off",
		head:                                      "is cut off",
		"<html></html>":                           "without an nvidia_smi_log",
		"bash: nvidia-smi: command not found":     "command not found",
		entity:                                    "at line 4: invalid character entity &x;",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := (&savedFile{path: path}).read()
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "nvidia-smi -q -x")
	}
	require.NoError(t, os.Truncate(path, maxOutput+1))
	_, err := (&savedFile{path: path}).read()
	assert.ErrorContains(t, err, "larger than the limit of 64 MiB")
}

func FuzzXML(f *testing.F) {
	for _, text := range savedForms() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := parse(data)
		if err != nil {
			return
		}
		for _, r := range doc.results() {
			assert.Equal(t, strings.ToValidUTF8(r.Device.UUID+r.Device.Name, ""), r.Device.UUID+r.Device.Name)
			v := r.Reading.Values
			assert.False(t, v[gpu.MemoryTotal].OK && v[gpu.MemoryUsed].V > v[gpu.MemoryTotal].V)
			assert.True(t, v[gpu.LatestBusy].V >= 0 && v[gpu.LatestBusy].V <= 1)
		}
	})
}

func TestCommentAfterAProcessNameHidesNoGPU(t *testing.T) {
	_, rest, _ := strings.Cut(clean, "\t<gpu")
	first := strings.NewReplacer("</process_name>", "</process_name> <!-- redacted -->", "</nvidia_smi_log>\n", "").Replace(clean)
	assert.Len(t, resultsOf(t, first+"\t<gpu"+rest), 2)
}

func TestGPUThatAnswersOnlyWithErrorsHasFailed(t *testing.T) {
	for text, want := range map[string]gpu.Fault{"GPU requires reset": gpu.NeedsReset, "Unknown Error": gpu.Unreadable, "N/A": gpu.NoFault} {
		broken := strings.NewReplacer("100 MiB", text, "<fan_speed>", "<temperature><gpu_temp>"+text+"</gpu_temp></temperature><fan_speed>")
		assert.Equal(t, want, resultsOf(t, broken.Replace(clean))[0].Fault)
	}
}
