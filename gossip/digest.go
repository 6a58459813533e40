package gossip

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// maxSent leaves room for memberlist's framing in a packet of 1,400 bytes.
	maxSent = 1000
	// maxReceived lets a later release say more.
	maxReceived = 8 << 10
	maxMarks    = 8
)

// Digest is what a member says about its state. It travels as JSON, so a release
// ignores the fields that a later one adds.
type Digest struct {
	Release      string  `json:"release,omitempty"`
	EntryVersion uint16  `json:"entry,omitempty"` // the highest entry format that it can apply
	Load         float64 `json:"load,omitempty"`
	DiskLow      bool    `json:"low,omitempty"` // its disk is down to the reserve
	Term         uint64  `json:"term,omitempty"`
	Leader       string  `json:"leader,omitempty"` // an id
	Applied      uint64  `json:"applied,omitempty"`
	StateHash    string  `json:"hash,omitempty"`  // at Applied, as text
	Marks        []Mark  `json:"marks,omitempty"` // the latest that fit a packet, oldest first

	Proposals      uint64   `json:"opened,omitempty"` // how many it has seen opened
	ProposalHashes []string `json:"recent,omitempty"` // the beginnings of the last few's hashes, oldest first
	Behind         bool     `json:"behind,omitempty"` // it has long lacked what others have applied
	CutOff         bool     `json:"cut,omitempty"`    // it hears no leader, though others do
}

// Mark is a member's state hash at one of the indexes at which all compare theirs.
type Mark struct {
	Index uint64 `json:"i"`
	Hash  string `json:"h"` // as text
}

// report is a digest on its way.
type report struct {
	Digest Digest `json:"digest"`
	Serial uint64 `json:"serial"` // so that a late packet cannot replace a newer digest
	Clock  int64  `json:"clock"`  // the sender's, in Unix microseconds, when it was sent
	taken  time.Time
}

// message is a question, an answer, or the payload of a probe's acknowledgement.
type message struct {
	From string `json:"from"` // the sender's name in memberlist
	// Asked is the asker's running time, which the answer repeats.
	Asked   time.Duration `json:"asked,omitempty"`
	ReplyTo string        `json:"reply,omitempty"` // in a question
	Report  *report       `json:"report,omitempty"`
}

// sendable returns a copy of d that JSON can encode, with its latest marks in order.
func (d Digest) sendable() Digest {
	if math.IsNaN(d.Load) || math.IsInf(d.Load, 0) {
		d.Load = 0
	}
	d.Marks = slices.SortedFunc(slices.Values(d.Marks), func(a, b Mark) int { return cmp.Compare(a.Index, b.Index) })
	d.Marks = d.Marks[max(0, len(d.Marks)-maxMarks):]
	return d
}

// encode drops the oldest marks until the message fits a packet.
func (m message) encode() []byte {
	for {
		encoded, _ := json.Marshal(m) // Only a load could fail, and sendable saw to that.
		if len(encoded) <= maxSent || m.Report == nil || len(m.Report.Digest.Marks) == 0 {
			return encoded
		}
		shorter := *m.Report
		shorter.Digest.Marks = shorter.Digest.Marks[1:]
		m.Report = &shorter
	}
}

func decodeMessage(encoded []byte) (message, error) {
	var m message
	if len(encoded) > maxReceived {
		return message{}, errors.New("digest too long")
	}
	if err := json.Unmarshal(encoded, &m); err != nil {
		return message{}, fmt.Errorf("decode digest: %w", err)
	}
	if m.From == "" {
		return message{}, errors.New("digest without a sender")
	}
	return m, nil
}
