package workloads

import (
	"fmt"
	"math/rand/v2"
)

// probe calls every node and waits for none. Other callers hang as soon as a
// fault begins, and a leader that is about to be deposed, or has just woken,
// would have nothing to answer wrongly. The calls' time limit bounds their number.
func probe(c *Caller) {
	for _, url := range c.load.URLs() {
		c.made++
		one := Caller{name: fmt.Sprint("probe/", c.made), load: c.load, record: c.record}
		one.Rand, one.door = rand.New(rand.NewPCG(c.Uint64(), 0)), c.load.plain.oneNode(url)
		c.load.running.Go(func() {
			if one.OneIn(3) {
				submit(&one)
			} else {
				_ = readKey(&one, one.Name("key", one.IntN(keys)))
			}
		})
	}
}
