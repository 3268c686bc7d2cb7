// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"encoding/xml"
	"strings"
)

// document is what is used of the XML. Its schema's version says little about which elements it has, so every
// generation's are listed, and all are text: one that cannot be read must cost only itself.
type document struct {
	Driver string `xml:"driver_version"`
	// Kernel is the successor of Driver.
	Kernel string `xml:"kmd_version"`
	// Attached counts the GPUs, also those that the document leaves out.
	Attached string    `xml:"attached_gpus"`
	GPUs     []gpuNode `xml:"gpu"`
}

type gpuNode struct {
	ID           string `xml:"id,attr"`
	UUID         string `xml:"uuid"`
	Name         string `xml:"product_name"`
	Architecture string `xml:"product_architecture"`
	Serial       string `xml:"serial"`
	Minor        string `xml:"minor_number"`
	Firmware     string `xml:"vbios_version"`

	BusID         string `xml:"pci>pci_bus_id"`
	Generation    string `xml:"pci>pci_gpu_link_info>pcie_gen>current_link_gen"`
	Width         string `xml:"pci>pci_gpu_link_info>link_widths>current_link_width"`
	MaxGeneration string `xml:"pci>pci_gpu_link_info>pcie_gen>max_link_gen"`
	MaxWidth      string `xml:"pci>pci_gpu_link_info>link_widths>max_link_width"`
	Replays       string `xml:"pci>replay_counter"`
	Sent          string `xml:"pci>tx_util"`
	Received      string `xml:"pci>rx_util"`

	Memory     memoryNode `xml:"fb_memory_usage"`
	BAR1       memoryNode `xml:"bar1_memory_usage"`
	Busy       string     `xml:"utilization>gpu_util"`
	MemoryBusy string     `xml:"utilization>memory_util"`
	Encoder    string     `xml:"utilization>encoder_util"`
	Decoder    string     `xml:"utilization>decoder_util"`

	Power             powerNode `xml:"gpu_power_readings"`
	OldPower          powerNode `xml:"power_readings"`
	ModulePower       powerNode `xml:"module_power_readings"`
	Temperature       string    `xml:"temperature>gpu_temp"`
	MemoryTemperature string    `xml:"temperature>memory_temp"`
	Headroom          string    `xml:"temperature>gpu_temp_tlimit"`
	Fan               string    `xml:"fan_speed"`
	SMClock           string    `xml:"clocks>sm_clock"`
	SMClockLimit      string    `xml:"max_clocks>sm_clock"`
	PerformanceState  string    `xml:"performance_state"`
	MemoryClock       string    `xml:"clocks>mem_clock"`
	Reasons           children  `xml:"clocks_event_reasons"`
	OldReasons        children  `xml:"clocks_throttle_reasons"`
	ReasonTimes       children  `xml:"clocks_event_reasons_counters"`

	ECCMode           string  `xml:"ecc_mode>current_ecc"`
	ECC               eccNode `xml:"ecc_errors>volatile"`
	SRAMThreshold     string  `xml:"ecc_errors>aggregate>sram_threshold_exceeded"`
	RowsCorrected     string  `xml:"remapped_rows>remapped_row_corr"`
	RowsUncorrected   string  `xml:"remapped_rows>remapped_row_unc"`
	RemapPending      string  `xml:"remapped_rows>remapped_row_pending"`
	RemapFailed       string  `xml:"remapped_rows>remapped_row_failure"`
	PagesCorrected    string  `xml:"retired_pages>multiple_single_bit_retirement>retired_count"`
	PagesUncorrected  string  `xml:"retired_pages>double_bit_retirement>retired_count"`
	RetirementPending string  `xml:"retired_pages>pending_retirement"`
	BlacklistPending  string  `xml:"retired_pages>pending_blacklist"`

	Recovery      string     `xml:"gpu_recovery_action"`
	ResetRequired string     `xml:"gpu_reset_status>reset_required"`
	Fabric        fabricNode `xml:"fabric"`

	MIGMode    string         `xml:"mig_mode>current_mig"`
	MIGDevices *migList       `xml:"mig_devices"`
	Processes  *processesNode `xml:"processes"`
}

type memoryNode struct {
	Total    string `xml:"total"`
	Reserved string `xml:"reserved"`
	Used     string `xml:"used"`
	Free     string `xml:"free"`
}

type powerNode struct {
	Draw     string `xml:"power_draw"`
	Average  string `xml:"average_power_draw"`
	Instant  string `xml:"instant_power_draw"`
	Limit    string `xml:"current_power_limit"`
	Enforced string `xml:"enforced_power_limit"`
	Highest  string `xml:"max_power_limit"`
}

// children holds elements whose names have a prefix that has changed.
type children struct {
	Elements []struct {
		XMLName xml.Name
		Text    string `xml:",chardata"`
	} `xml:",any"`
}

func (c children) get(suffix string) string {
	for _, e := range c.Elements {
		if strings.HasSuffix(e.XMLName.Local, suffix) {
			return e.Text
		}
	}
	return ""
}

type eccNode struct {
	SingleBit       string `xml:"single_bit>total"`
	DoubleBit       string `xml:"double_bit>total"`
	SRAMCorrected   string `xml:"sram_correctable"`
	DRAMCorrected   string `xml:"dram_correctable"`
	SRAMUncorrected string `xml:"sram_uncorrectable"`
	SRAMParity      string `xml:"sram_uncorrectable_parity"`
	SRAMSECDED      string `xml:"sram_uncorrectable_secded"`
	DRAMUncorrected string `xml:"dram_uncorrectable"`
}

type fabricNode struct {
	State          string `xml:"state"`
	Status         string `xml:"status"`
	Summary        string `xml:"health>summary"`
	Bandwidth      string `xml:"health>bandwidth"`
	RouteUnhealthy string `xml:"health>route_unhealthy"`
}

type migList struct {
	Devices []struct {
		Instance string     `xml:"gpu_instance_id"`
		SMCount  string     `xml:"device_attributes>shared>multiprocessor_count"`
		Memory   memoryNode `xml:"fb_memory_usage"`
	} `xml:"mig_device"`
}

type processesNode struct {
	Text string `xml:",chardata"`
	List []struct {
		PID      string `xml:"pid"`
		Instance string `xml:"gpu_instance_id"`
		Type     string `xml:"type"`
		Memory   string `xml:"used_memory"`
	} `xml:"process_info"`
}
