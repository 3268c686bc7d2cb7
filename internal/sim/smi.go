// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"cmp"
	"strings"
	"text/template"
)

// The layout of drivers 580 to 595, as far as the scenario has values for it.
var smiTemplate = template.Must(template.New("").Funcs(template.FuncMap{
	"active": func(mask float64, bit int) string {
		if int(mask)&bit != 0 {
			return "Active"
		}
		return "Not Active"
	},
	"yes": func(value float64) string {
		if value != 0 {
			return "Yes"
		}
		return "No"
	},
	"mib": func(bytes float64) int { return int(bytes) / mib },
}).Parse(`<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v13.dtd">
<nvidia_smi_log>
<driver_version>{{.Driver}}</driver_version>
{{range .GPUs}}{{$v := .Values}}<gpu id="{{.BusID}}">
<product_name>{{.Name}}</product_name>
<product_architecture>{{.Architecture}}</product_architecture>
<uuid>{{.UUID}}</uuid>
<minor_number>{{$v.minor}}</minor_number>
<vbios_version>96.00.74.00.01</vbios_version>
<mig_mode><current_mig>{{if .MIG}}Enabled{{else}}Disabled{{end}}</current_mig></mig_mode>
<mig_devices>{{range .MIG}}<mig_device>
<gpu_instance_id>{{.ID}}</gpu_instance_id>
<device_attributes><shared><multiprocessor_count>{{.SMs}}</multiprocessor_count></shared></device_attributes>
<fb_memory_usage><total>{{.TotalMiB}} MiB</total><used>{{.UsedMiB}} MiB</used></fb_memory_usage>
</mig_device>{{else}}None{{end}}</mig_devices>
<pci><pci_bus_id>{{.BusID}}</pci_bus_id><pci_gpu_link_info>
<pcie_gen><max_link_gen>{{$v.pcie_max_generation}}</max_link_gen><current_link_gen>{{$v.pcie_generation}}</current_link_gen></pcie_gen>
<link_widths><max_link_width>{{$v.pcie_max_width}}x</max_link_width><current_link_width>{{$v.pcie_width}}x</current_link_width></link_widths>
</pci_gpu_link_info><replay_counter>{{index .Fields 94}}</replay_counter></pci>
<fan_speed>{{with $v.fan}}{{.}} %{{else}}N/A{{end}}</fan_speed>
<clocks_event_reasons>
<clocks_event_reason_sw_power_cap>{{active $v.throttle 4}}</clocks_event_reason_sw_power_cap>
<clocks_event_reason_hw_slowdown>{{active $v.throttle 8}}</clocks_event_reason_hw_slowdown>
<clocks_event_reason_hw_thermal_slowdown>{{active $v.throttle 64}}</clocks_event_reason_hw_thermal_slowdown>
<clocks_event_reason_hw_power_brake_slowdown>{{active $v.throttle 128}}</clocks_event_reason_hw_power_brake_slowdown>
<clocks_event_reason_sw_thermal_slowdown>{{active $v.throttle 32}}</clocks_event_reason_sw_thermal_slowdown>
</clocks_event_reasons>
<fb_memory_usage><total>{{mib $v.memory_total}} MiB</total><reserved>{{mib $v.memory_reserved}} MiB</reserved>
<used>{{mib $v.memory_used}} MiB</used><free>{{mib .Free}} MiB</free></fb_memory_usage>
<utilization>{{if .MIG}}<gpu_util>N/A</gpu_util>{{else}}<gpu_util>{{printf "%.0f" .Percent}} %</gpu_util>
<encoder_util>{{$v.encoder}} %</encoder_util><decoder_util>{{$v.decoder}} %</decoder_util>{{end}}</utilization>
<ecc_errors><volatile><dram_correctable>{{index .Fields 3}}</dram_correctable><dram_uncorrectable>{{index .Fields 4}}</dram_uncorrectable></volatile></ecc_errors>
{{if .Retires}}<retired_pages><multiple_single_bit_retirement><retired_count>{{index .Fields 29}}</retired_count></multiple_single_bit_retirement>
<double_bit_retirement><retired_count>{{index .Fields 30}}</retired_count></double_bit_retirement>
<pending_retirement>{{yes (index .Fields 31)}}</pending_retirement></retired_pages><remapped_rows>N/A</remapped_rows>
{{else}}<remapped_rows><remapped_row_corr>{{index .Fields 142}}</remapped_row_corr><remapped_row_unc>{{index .Fields 143}}</remapped_row_unc>
<remapped_row_pending>{{yes (index .Fields 144)}}</remapped_row_pending><remapped_row_failure>{{yes (index .Fields 145)}}</remapped_row_failure></remapped_rows>
{{end}}<temperature><gpu_temp>{{$v.temperature}} C</gpu_temp><gpu_temp_tlimit>{{with $v.headroom}}{{.}} C{{else}}N/A{{end}}</gpu_temp_tlimit>
<memory_temp>{{with index .Fields 82}}{{.}} C{{else}}N/A{{end}}</memory_temp></temperature>
<gpu_power_readings><average_power_draw>N/A</average_power_draw><instant_power_draw>{{printf "%.2f" .Watts}} W</instant_power_draw>
<current_power_limit>{{printf "%.2f" .Limit}} W</current_power_limit></gpu_power_readings>
<clocks><sm_clock>{{$v.sm_clock}} MHz</sm_clock><mem_clock>{{$v.memory_clock}} MHz</mem_clock></clocks>
<max_clocks><sm_clock>{{$v.max_sm_clock}} MHz</sm_clock></max_clocks>
<processes>{{range .Processes}}<process_info>
<gpu_instance_id>{{with .Instance}}{{.}}{{else}}N/A{{end}}</gpu_instance_id><pid>{{.PID}}</pid><type>C</type>
<process_name>{{.Name}}</process_name>
<used_memory>{{.MemoryMiB}} MiB</used_memory>
</process_info>{{end}}</processes>
</gpu>
{{end}}</nvidia_smi_log>
`))

// smiReport is what smiTemplate is filled from.
type smiReport struct {
	Driver string
	GPUs   []smiGPU
}

type smiGPU struct {
	UUID, BusID, Name, Architecture string
	Values                          map[string]float64
	Fields                          map[int]float64
	Free, Percent, Watts, Limit     float64
	Retires                         bool
	MIG                             []smiInstance
	Processes                       []Process
}

type smiInstance struct{ ID, SMs, TotalMiB, UsedMiB int }

// XML is what nvidia-smi -q -x would print while every load is on.
func (s *Scenario) XML() string {
	report := smiReport{Driver: s.driver()}
	for i := range s.GPUs {
		if !s.GPUs[i].Absent {
			report.GPUs = append(report.GPUs, s.smiGPU(i))
		}
	}
	var text strings.Builder
	if err := smiTemplate.Execute(&text, report); err != nil {
		panic(err) // Only a change to the template can cause this.
	}
	return text.String()
}

func (s *Scenario) smiGPU(i int) smiGPU {
	g := &s.GPUs[i]
	m := models[g.Model]
	x := smiGPU{
		UUID:         s.UUID(i),
		BusID:        busID(i),
		Name:         m.name,
		Architecture: m.architecture,
		Values:       s.values(i, m),
		Fields:       map[int]float64{},
		Limit:        m.peakWatts,
		Retires:      m.retiresPages,
	}
	for _, f := range append(m.fields(s.driver()), g.Fields...) {
		x.Fields[int(f.ID)] = f.Value
	}
	busy := g.Load.Share
	used := map[int]int{}
	for _, p := range s.processesOn(i) {
		_, weight := g.instanceOf(p)
		busy += weight * p.Load.Share
		p.Name = cmp.Or(p.Name, "python3")
		used[p.Instance] += p.MemoryMiB
		x.Processes = append(x.Processes, p)
	}
	for _, in := range g.MIG {
		parts := max(in.ComputeInstances, 1)
		instance := smiInstance{
			ID:       in.ID,
			SMs:      in.Slices / parts * m.smsPerSlice,
			TotalMiB: migMemory(in.Slices) / mib,
			UsedMiB:  used[in.ID],
		}
		for range parts {
			x.MIG = append(x.MIG, instance)
		}
	}
	x.Free = x.Values["memory_total"] - x.Values["memory_reserved"] - x.Values["memory_used"]
	x.Percent = 100 * busy
	x.Watts = m.idleWatts + busy*(m.peakWatts-m.idleWatts)
	return x
}
