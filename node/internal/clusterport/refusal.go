package clusterport

import "fmt"

// Reason is why two nodes will not talk. It is an error, for errors.Is, and its
// value is the verdict on the wire.
type Reason string

// The reasons, as the dialer sees them.
const (
	ErrOtherSwarm       Reason = "other-swarm"       // the peer has another CA
	ErrOtherIncarnation Reason = "other-incarnation" // one of the two is from before a restore or recovery
	ErrRemoved          Reason = "removed"           // a member of our incarnation says that we were removed
	ErrPeerRemoved      Reason = "peer-removed"      // we know that the peer was removed
	ErrWrongNode        Reason = "wrong-node"        // the peer is not the node that was dialed
	ErrNotClusterPort   Reason = "not-cluster-port"  // something else listens there
	ErrNotReady         Reason = "not-ready"         // one of the two is founding, starting or stopping; try again
)

func (r Reason) Error() string {
	switch r {
	case ErrOtherSwarm:
		return "it belongs to another swarm: check the address, and that the invite or secret is that swarm's"
	case ErrOtherIncarnation:
		return "it belongs to another incarnation of this swarm, which was restored, recovered or founded anew: " +
			"the node that is out of date must join again with an empty data folder"
	case ErrRemoved:
		return "this node was removed from the swarm: to come back, join with a new invite and an empty data folder"
	case ErrPeerRemoved:
		return "the node there was removed from the swarm"
	case ErrWrongNode:
		return "another node has that address now"
	case ErrNotClusterPort:
		return "it is not a moot cluster port: use the node's --cluster address (port 7401 by default), not its HTTP address"
	case ErrNotReady:
		return "one of the two nodes is still starting, or is stopping: try again shortly"
	default:
		return fmt.Sprintf("it refused for a reason that this release does not know: %q", string(r))
	}
}

// matchIncarnations is the rule that both ends apply to each other.
func matchIncarnations(protocol Protocol, ours, theirs string) Reason {
	founding := ours == "" || theirs == ""
	switch {
	case founding && protocol == Admin:
		return ""
	case founding:
		return ErrNotReady
	case ours != theirs:
		return ErrOtherIncarnation
	default:
		return ""
	}
}
