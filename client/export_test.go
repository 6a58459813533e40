package client

// LaneCount is how many merged requests are under way at most.
const LaneCount = laneCount

// Queued counts the calls that wait for a lane.
func (c *Client) Queued() int {
	c.dialed.ordinary.mu.Lock()
	defer c.dialed.ordinary.mu.Unlock()
	return len(c.dialed.ordinary.queue)
}
