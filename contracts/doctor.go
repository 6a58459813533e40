package contracts

import "time"

// SwarmDoctor has every member examine itself and its ways to the others.
var SwarmDoctor = declare[Empty, Diagnosis]("swarm.doctor", read|swarmWide|byNode, MayManageSwarm,
	"Check the members' ports, clocks, disks, versions and quorum, and say what to do about each fault.")

// CheckOutcome is the outcome of a check.
type CheckOutcome string

// The outcomes of checks. A warning is what works, and could work better.
const (
	CheckOK      CheckOutcome = "ok"
	CheckWarning CheckOutcome = "warning"
	CheckFault   CheckOutcome = "fault"
)

// Diagnosis is the output of swarm.doctor.
type Diagnosis struct {
	Node    string           `json:"node" help:"The member that answers."`
	Time    time.Time        `json:"time" help:"Its clock, when the checks ended."`
	Outcome CheckOutcome     `json:"outcome" help:"The worst of the checks: ok, warning or fault."`
	Checks  []DoctorCheck    `json:"checks" help:"For each topic, what is wrong, or one entry which says that all is well."`
	Members []ExaminedMember `json:"members" help:"What was measured on each member that could be examined, by name."`
}

// DoctorCheck is one thing that the doctor found.
type DoctorCheck struct {
	Topic   string       `json:"topic" help:"quorum, ports, clocks, disks, versions, keys or state. The command adds api."`
	Outcome CheckOutcome `json:"outcome" help:"ok, warning or fault."`
	Member  string       `json:"member" help:"The member at which to act, or empty if it is no single one."`
	Detail  string       `json:"detail" help:"What was found."`
	Remedy  string       `json:"remedy" help:"What to do about it. It is empty if all is well."`
}

// ExaminedMember is the doctor's figures for one member.
type ExaminedMember struct {
	Name           string   `json:"name" help:"The member's name."`
	Version        string   `json:"version" help:"Its release."`
	ClockAheadMs   float64  `json:"clock_ahead_ms" help:"How far its clock is ahead of the middle one of all, in milliseconds. It is negative if behind."`
	SyncMs         float64  `json:"sync_ms" help:"The median time of a small synced write in its data folder, in milliseconds. It is 0 if that failed."`
	FreeBytes      uint64   `json:"free_bytes" help:"The free space on that disk."`
	KeyID          string   `json:"key_id" help:"The id of the gossip key with which it sends."`
	ReachedOverTCP []string `json:"reached_over_tcp" help:"The members that can connect to its cluster port."`
	ReachedOverUDP []string `json:"reached_over_udp" help:"The members whose datagrams arrive there."`
}
