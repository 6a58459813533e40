package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

const (
	modelKey = "sk-only-the-model-may-see-this"
	// The grammar reads the first question, and only a model the second.
	plainQuestion, oddQuestion = "total amount", "gimme the whole shebang of amount"
	totalAmount                = "5721.75"
	totalPlan                  = `{"table":"orders","select":[{"name":"total amount","value":{"op":"sum","args":[{"op":"column","column":"amount"}]}}]}`
)

// modelServer records all that it receives.
type modelServer struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func serveModel(t *testing.T, answer http.HandlerFunc) *modelServer {
	m := new(modelServer)
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.requests = append(m.requests, fmt.Sprint(r.URL, r.Header, string(body)))
		m.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		answer(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *modelServer) received() (int, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.requests), strings.Join(m.requests, "\n")
}

func (m *modelServer) policy(egress contracts.Egress) contracts.SetLLMPolicy {
	return contracts.SetLLMPolicy{URL: m.URL, Model: "small", APIKey: modelKey, Egress: egress, MonthlyCap: "1000", InputPrice: "0", OutputPrice: "1000", MaxTokens: 1000}
}

// modelSays reports no usage, so each call costs its worst case, which is 1.
func modelSays(plan, sentence string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text := sentence
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte("calculation plan")) {
			text = plan
		}
		content, _ := json.Marshal(text)
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}]}`, content)
	}
}

type modelAnswer struct {
	contracts.QueryAnswer
	notes string
}

func (a modelAnswer) right() bool { return len(a.Rows) == 1 && string(a.Rows[0][0]) == totalAmount }

func askWithModel(t *testing.T, c *client.Client, text string) (a modelAnswer) {
	asked, err := c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: text})
	if err == nil {
		a.notes, err = fmt.Sprint(asked.Result.UserNotesList), json.Unmarshal(asked.Result.ResultPayload, &a.QueryAnswer)
	}
	if err != nil || strings.Contains(fmt.Sprint(a), modelKey) {
		t.Errorf("%q gave %+v, %v", text, a, err)
	}
	return a
}

func TestALanguageModel(t *testing.T) {
	t.Parallel()
	flags := []string{"--allow-private-targets", "--log-level", "debug"}
	s := harness.New(t)
	s.NewNode().Start(flags...)
	s.Token = s.Nodes[0].OwnerToken()
	s.Join(flags...)
	s.Join(flags...)
	s.AwaitVoters(3)
	c := s.Client()
	for name, text := range map[string]string{"orders": "city,amount\nZagreb,1250.75\nQuito,4471\n", "salaries": "clerk,wage\nMildred,77123\nOsric,66321\n"} {
		must(c.TableUpload(t.Context(), contracts.UploadTable{Name: name, DataType: name}, strings.NewReader(text)))(t)
	}
	good := modelSays("```json\n"+totalPlan+"\n```", "The total amount comes to "+totalAmount+".")

	t.Run("egress holds for all that the server receives", func(t *testing.T) {
		account := must(c.AccountCreate(t.Context(), contracts.CreateAccount{Name: "rita", Kind: contracts.KindPerson}))(t)
		must(c.RoleAssign(t.Context(), contracts.AssignRole{Account: "rita", Role: contracts.RoleReader, AllowedTypes: []string{"orders"}}))(t)
		rita := s.ClientAs(account.Token)
		for egress, want := range map[contracts.Egress]struct {
			sent            string
			planned, worded contracts.Author
		}{
			contracts.EgressNothing:     {},
			contracts.EgressColumnNames: {modelKey + " shebang city", contracts.ByModel, contracts.ByTemplate},
			contracts.EgressValues:      {modelKey + " shebang city Zagreb 1250.75 " + totalAmount, contracts.ByModel, contracts.ByModel},
		} {
			m := serveModel(t, good)
			must(c.LLMSetPolicy(t.Context(), m.policy(egress)))(t)
			if a := askWithModel(t, rita, oddQuestion); a.PlannedBy != want.planned || a.WordedBy != want.worded || a.right() != (want.planned != "") {
				t.Errorf("with %s, the answer is %+v", egress, a)
			}
			askWithModel(t, rita, plainQuestion)
			_, all := m.received()
			for word := range strings.FieldsSeq(modelKey + " shebang city Zagreb 1250.75 salaries clerk Mildred 77123 " + totalAmount) {
				if sent := strings.Contains(all, word); sent != strings.Contains(want.sent, word) {
					t.Errorf("with %s, was %s sent? %v", egress, word, sent)
				}
			}
		}
	})

	t.Run("the built-in way answers whatever the model does", func(t *testing.T) {
		status := func(code int) http.HandlerFunc {
			return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, modelKey, code) }
		}
		constant := `{"table":"orders","select":[{"name":"total","value":{"op":"number","value":"9999"}}]}`
		for name, model := range map[string]struct {
			answer  http.HandlerFunc
			failure string
		}{
			"hangs":    {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "did not answer"},
			"busy":     {status(http.StatusTooManyRequests), "429"},
			"broken":   {status(http.StatusInternalServerError), "500"},
			"not JSON": {status(http.StatusOK), "not a chat completion"},
			"huge":     {modelSays(strings.Repeat("x", 2<<20), ""), "larger"},
			"nonsense": {modelSays("}{ banana", "}{ banana"), ""},
			"invents":  {modelSays(constant, "The total amount is 9999."), ""},
		} {
			m := serveModel(t, model.answer)
			policy := m.policy(contracts.EgressValues)
			if name == "hangs" {
				policy.Timeout = contracts.Duration(200 * time.Millisecond)
			}
			must(c.LLMSetPolicy(t.Context(), policy))(t)
			plain, odd := askWithModel(t, c, plainQuestion), askWithModel(t, c, oddQuestion)
			if !plain.right() || plain.WordedBy != contracts.ByTemplate || odd.Plan != nil || !strings.Contains(odd.notes, "language model") || strings.Contains(plain.Answer+odd.Answer, "9999") {
				t.Errorf("%s: the answers are %+v and %+v", name, plain, odd)
			}
			got := must(c.LLMGetPolicy(t.Context(), contracts.GetLLMPolicy{}))(t)
			if (got.LastFailure != nil) != (model.failure != "") || !strings.Contains(fmt.Sprint(got.LastFailure), model.failure) {
				t.Errorf("%s: the last failure is %+v", name, got.LastFailure)
			}
		}
	})

	t.Run("the cap holds under questions on all nodes at once", func(t *testing.T) {
		m := serveModel(t, good)
		policy := m.policy(contracts.EgressColumnNames)
		spent, _ := must(c.LLMGetPolicy(t.Context(), contracts.GetLLMPolicy{}))(t).Spending.Spent.Millionths()
		policy.MonthlyCap = contracts.CostOf(spent + 5_500_000)
		must(c.LLMSetPolicy(t.Context(), policy))(t)
		var asking sync.WaitGroup
		for i := range 24 {
			through := s.Client(s.Nodes[i%3])
			asking.Go(func() {
				if a := askWithModel(t, through, oddQuestion); !a.right() && !strings.Contains(a.notes, "monthly cap") {
					t.Errorf("the answer is %+v", a)
				}
			})
		}
		asking.Wait()
		got := must(c.LLMGetPolicy(t.Context(), contracts.GetLLMPolicy{}))(t).Spending
		if a := askWithModel(t, c, plainQuestion); !a.right() || got.Spent != contracts.CostOf(spent+5_000_000) {
			t.Errorf("after %+v, the answer is %+v", got, a)
		}
		if n, _ := m.received(); n != 5 {
			t.Errorf("the cap allows 5 calls, and %d were made", n)
		}
	})

	t.Run("the key is in no file, stays with its URL, and outlives a restore", func(t *testing.T) {
		first, second := serveModel(t, good), serveModel(t, good)
		for _, n := range s.Nodes {
			must(s.Client(n).LLMSetPolicy(t.Context(), first.policy(contracts.EgressColumnNames), client.WithKey("once")))(t)
		}
		backup := backUp(t, s, s.Nodes[0])
		moved := second.policy(contracts.EgressColumnNames)
		moved.APIKey = ""
		must(c.LLMSetPolicy(t.Context(), moved))(t)
		askWithModel(t, c, oddQuestion)
		if n, all := second.received(); n != 1 || strings.Contains(all, "Authorization") {
			t.Errorf("the new URL received %s", all)
		}
		for _, n := range s.Nodes {
			if err := filepath.WalkDir(n.Dir, func(path string, _ fs.DirEntry, _ error) error {
				if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(modelKey)) {
					return fmt.Errorf("%s has the key", path)
				}
				return nil
			}); err != nil || strings.Contains(n.Output(), modelKey) {
				t.Errorf("a file or the log has the key: %v", err)
			}
		}

		again, n := restored(t, backup)
		n.Start(flags...)
		askWithModel(t, again.ClientAs(s.Token), oddQuestion)
		if _, all := first.received(); !strings.Contains(all, "Bearer "+modelKey) {
			t.Errorf("the restored swarm sent %q", all)
		}
	})
}
