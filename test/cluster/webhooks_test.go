package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestWebhooks(t *testing.T) {
	t.Parallel()
	flags := []string{"--allow-private-targets", "--public-url", "https://moot.example/", "--log-level", "debug"}
	s := harness.New(t)
	s.NewNode().Start(flags...)
	s.Token = s.Nodes[0].OwnerToken()
	s.Join(flags...)
	s.Join(flags...)
	s.AwaitVoters(3)
	c := s.Client()
	must(c.DomainCreate(t.Context(), contracts.CreateDomain{Name: "ops", Admin: "owner"}))(t)

	t.Run("a post is the event, signed with a secret that no file of the state holds", func(t *testing.T) {
		r := subscribe(t, c, "plain", "").listen(accept)
		const payload = `{"b":1.50,"a":"<\u00e9>"}`
		event := r.publish(payload)
		var got struct {
			contracts.Event
			Subscription string
			Link         string `json:"console_url"`
		}
		first := r.awaitDelivered(1)[0]
		if err := json.Unmarshal(first.body, &got); err != nil || fmt.Sprint(got.Event) != fmt.Sprint(event) || string(got.Payload) != payload ||
			got.Subscription != "plain" || got.Link != fmt.Sprint("https://moot.example/console/default/events/", event.Seq) {
			t.Errorf("got %s, %v", first.body, err)
		}

		rotate := func(n *harness.Node) string {
			return must(s.Client(n).SubscriptionRotate(t.Context(), contracts.NameSubscription{Name: "plain"}, client.WithKey("once")))(t).Secret
		}
		r.secret = rotate(s.Nodes[0])
		r.publish("2")
		r.await(2, func(d contracts.Delivery) bool { return d.State == contracts.DeliveryDelivered })
		posts := r.posts(2)
		if again := rotate(s.Nodes[1]); again != r.secret || r.verify(first) == nil || r.verify(posts[len(posts)-1]) != nil {
			t.Errorf("the new secret %q, or %q on a repeat, does not sign just the later post", r.secret, again)
		}
		if err := filepath.WalkDir(s.Nodes[0].Dir, func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(strings.TrimPrefix(r.secret, "whsec_"))) {
				return fmt.Errorf("%s has the secret", path)
			}
			return nil
		}); err != nil {
			t.Error(err)
		}
	})

	t.Run("receivers that are down, slow or redirecting lose nothing and block nothing", func(t *testing.T) {
		mended := make(chan struct{})
		down := subscribe(t, c, "down", "")
		slow := subscribe(t, c, "slow", "").listen(func(_ http.ResponseWriter, req *http.Request, _ int) {
			select {
			case <-mended:
			case <-req.Context().Done():
			}
		})
		moved := subscribe(t, c, "moved", "").listen(func(w http.ResponseWriter, req *http.Request, _ int) {
			select {
			case <-mended:
			default:
				http.Redirect(w, req, "/elsewhere", http.StatusPermanentRedirect)
			}
		})
		for range 20 {
			slow.publish("1")
		}
		slow.posts(4)
		for _, r := range []*receiver{down, moved} {
			r.publish("1")
			r.publish("2")
		}
		for _, domain := range []string{"default", "ops"} {
			r := subscribe(t, c.In(domain), "well", "").listen(accept)
			r.publish("1")
			r.awaitDelivered(1)
		}
		failing := func(why string) func(contracts.Delivery) bool {
			return func(d contracts.Delivery) bool {
				return d.State == contracts.DeliveryPending && strings.Contains(d.LastError, why) && !strings.Contains(d.LastError, hookPath)
			}
		}
		down.await(2, failing("refused"))
		moved.await(2, failing("308"))
		slow.await(20, failing(""))

		close(mended)
		down.listen(accept).awaitDelivered(2)
		moved.awaitDelivered(2)
		slow.awaitDelivered(20)
	})

	t.Run("Retry-After is heeded, and a failed delivery is retried under its id", func(t *testing.T) {
		r := subscribe(t, c, "busy", "").listen(func(w http.ResponseWriter, _ *http.Request, before int) {
			if before == 0 {
				w.Header().Set("Retry-After", "7200")
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		r.publish("1")
		d := r.await(1, func(d contracts.Delivery) bool { return d.NextAttemptAt.Sub(d.CreatedAt) >= 2*time.Hour })[0]
		must(c.TaskCancel(t.Context(), contracts.CancelTask{RequestID: d.RequestID}))(t)
		r.await(1, func(d contracts.Delivery) bool { return d.State == contracts.DeliveryFailed })
		must(c.TaskRetry(t.Context(), contracts.RetryTask{RequestID: d.RequestID}))(t)
		r.awaitDelivered(1)
	})

	t.Run("what a deleted subscription left does not go to its namesake", func(t *testing.T) {
		old := subscribe(t, c, "again", "")
		old.publish("1")
		id := old.await(1, func(d contracts.Delivery) bool { return d.LastError != "" })[0].RequestID
		must(c.SubscriptionDelete(t.Context(), contracts.NameSubscription{Name: "again"}))(t)
		subscribe(t, c, "again", "").listen(accept)
		task := must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: id, Wait: forever}))(t).Task
		if !strings.Contains(task.Result.Reason, "deleted") {
			t.Errorf("the result is %+v", task.Result)
		}
	})

	t.Run("text stays text in Slack's format", func(t *testing.T) {
		r := subscribe(t, c, "<!channel>", contracts.WebhookSlack).listen(accept)
		event := r.publish(`{"note":"<@U1> *now* & <https://x.example|here>"}`)
		var got struct {
			Text, Parse string
			Mrkdwn      *bool
			Blocks      []struct{ Text struct{ Type, Text string } }
		}
		body := r.awaitDelivered(1)[0].body
		if err := json.Unmarshal(body, &got); err != nil || len(got.Blocks) != 3 || bytes.Count(body, []byte("<")) != 1 ||
			got.Text != "&lt;!channel&gt; in default" || got.Parse != "none" || *got.Mrkdwn || got.Blocks[0].Text.Type != "plain_text" ||
			fmt.Sprint(got.Blocks[1].Text) != "{plain_text note: &lt;@U1&gt; *now* &amp; &lt;https://x.example|here&gt;}" ||
			fmt.Sprint(got.Blocks[2].Text) != fmt.Sprintf("{mrkdwn <https://moot.example/console/default/events/%d|Open in the console>}", event.Seq) {
			t.Errorf("got %s, %v", body, err)
		}
	})

	t.Run("no token is the sender", func(t *testing.T) {
		_, err := s.ClientAs(string(contracts.AgentWebhooks)).In(contracts.AllDomains).
			TaskClaim(t.Context(), contracts.ClaimTasks{Types: []string{contracts.RequestDeliverWebhook}})
		refused(t, err, contracts.ErrUnauthenticated)
		_, err = c.AgentCreate(t.Context(), contracts.CreateAgent{Name: string(contracts.AgentWebhooks)})
		refused(t, err, contracts.ErrInvalid)
	})

	t.Run("a delivery survives the death of its sender", func(t *testing.T) {
		r := subscribe(t, c, "orphan", "").listen(func(_ http.ResponseWriter, req *http.Request, before int) {
			if before == 0 {
				<-req.Context().Done()
			}
		})
		r.publish("1")
		sender := must(c.TaskGet(t.Context(), contracts.GetTask{RequestID: r.posts(1)[0].id()}))(t).Task.Member
		s.Nodes[slices.IndexFunc(s.Nodes, func(n *harness.Node) bool { return n.Name == sender })].Kill()
		if posts := r.awaitDelivered(1); len(posts) < 2 {
			t.Errorf("it counts as delivered after %d posts", len(posts))
		}
		s.AwaitEqualStates()
	})

	for _, n := range s.Nodes {
		if strings.Contains(n.Output(), hookPath) {
			t.Errorf("the log of %s has a webhook's path", n.Name)
		}
	}
}
