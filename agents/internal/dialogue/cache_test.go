package dialogue

import (
	"testing"
	"time"

	"github.com/moot/moot/contracts"
)

func TestEachEventDropsTheResultsThatItOutdates(t *testing.T) {
	now := time.Now()
	for _, test := range []struct {
		event      *contracts.EventType
		hit, other change
	}{
		{contracts.EventDataUpdated, change{Table: "t", Version: 3}, change{Table: "t", Version: 2}},
		{contracts.EventDataUpdated, change{Table: "t", Version: 2, Deleted: true}, change{Table: "u", Version: 3}},
		{contracts.EventConfirmedReuse, change{Table: "t", Version: 3}, change{Table: "t", Version: 2}},
		{contracts.EventStructureChanged, change{Table: "t"}, change{Table: "u"}},
		{contracts.EventMeaningChanged, change{Key: "k", Table: "t"}, change{Key: "l", Table: "t"}},
		{contracts.EventNodeStateChanged, change{Key: "k"}, change{Key: "l"}},
		{contracts.EventKnowledgeChanged, change{Key: "k"}, change{Key: "l"}},
	} {
		var c cache
		for i, domain := range []string{"ours", "theirs"} {
			c.put(&derived{
				key: cacheKey{byte(i)}, domain: domain, made: now.Add(-time.Second),
				tables: []contracts.TableReading{{Table: "t", Version: 2}}, knowledge: []contracts.KnowledgeUsed{{Key: "k"}},
			})
		}
		drop := func(about change) int {
			return c.drop("ours", func(d *derived) bool {
				return d.outdatedBy(contracts.Event{EventType: test.event.Name(), Time: now}, about)
			})
		}
		if drop(test.other) != 0 || drop(test.hit) != 1 || c.get(cacheKey{0}, nil) != nil || c.get(cacheKey{1}, nil) == nil {
			t.Errorf("%s does not drop just the result that %+v concerns", test.event.Name(), test.hit)
		}
	}
}

func TestTheCacheKeepsWhatWasUsedLast(t *testing.T) {
	var c cache
	for i := range byte(6) {
		c.put(&derived{key: cacheKey{i}, bytes: cacheBytes / 4})
		c.get(cacheKey{0}, nil)
	}
	if c.used != cacheBytes || c.get(cacheKey{0}, nil) == nil || c.get(cacheKey{2}, nil) != nil || c.get(cacheKey{3}, nil) == nil {
		t.Errorf("it has %d bytes in %d entries, or the wrong ones", c.used, len(c.entries))
	}
}
