//go:build browser

package browser

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/moot/moot/client"
	"github.com/moot/moot/contracts"
	"github.com/moot/moot/test/harness"
)

func TestKnowledgeAndLearning(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, 1)
	c, learner := s.Client(), person(t, s, "analyst", contracts.RoleLearner)
	const orders = "product,price,quantity,fee,cost\nTea,4,10,1,2\nTea,4,3,1,2\nCocoa,6,1,2,3\n"
	putOrders(t, c, orders)
	b := signedIn(t, c)
	t.Run("items", func(t *testing.T) { judgesItems(b.in(t), c) })
	t.Run("conflicts", func(t *testing.T) { resolvesConflicts(b.in(t), c, learner) })
	t.Run("concepts", func(t *testing.T) { changesConcepts(b.in(t), c, learner) })
	t.Run("documents", func(t *testing.T) { keepsDocuments(b.in(t), c) })
	t.Run("investigations", func(t *testing.T) { reviewsInvestigations(b.in(t), c) })
	t.Run("evaluations", func(t *testing.T) { runsEvaluations(b.in(t), c, orders) })
	t.Run("roles", func(t *testing.T) {
		b := b.in(t)
		become := func(c *client.Client, name string) {
			b.click("button", "Sign out")
			b.await("#signin")
			b.open(must(c.SignInCreate(t.Context(), contracts.CreateSignIn{}))(t).Link)
			b.awaitText("#menu footer", name)
		}
		become(learner, "analyst")
		for page, there := range map[string]string{"item?key=db/replica": "#history", "conflict?id=" + itemAt(t, c, "db/replica").ConflictID: "#sides", "concept?name=gain": "#rivals"} {
			b.open(page)
			b.await(there)
			b.awaitGone(`form[action$="revert"], form[action$="resolve"], [name=replace]`)
		}
		become(person(t, s, "viewer", contracts.RoleReader), "viewer")
		b.open("knowledge")
		b.awaitText("tbody", "db/primary")
		b.until(`!document.querySelector("main").innerHTML.includes("eu-west") && !document.querySelector("main :is(a, form[method])")`)
		b.open("evaluations")
		b.await("#answers")
	})
}

func putOrders(t *testing.T, c *client.Client, rows string) {
	t.Helper()
	must(c.TableUpload(t.Context(), contracts.UploadTable{Name: "orders"}, strings.NewReader(rows)))(t)
	must(c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total quantity"}))(t)
}

func itemAt(t *testing.T, c *client.Client, key string) contracts.KnowledgeItem {
	t.Helper()
	return must(c.KnowledgeGet(t.Context(), contracts.GetKnowledge{Key: key}))(t).Item
}

// awaitItem waits until an item has a tier, and a value with some text in it.
func awaitItem(t *testing.T, c *client.Client, key string, tier contracts.Tier, text string) {
	t.Helper()
	harness.Eventually(t, key, func() error {
		one, err := c.KnowledgeGet(t.Context(), contracts.GetKnowledge{Key: key})
		if err == nil && (one.Item.Tier != tier || !strings.Contains(string(one.Item.Value), text)) {
			err = fmt.Errorf("it is %s %s, not %s with %s", one.Item.Tier, one.Item.Value, tier, text)
		}
		return err
	})
}

func judgesItems(b *tab, c *client.Client) {
	b.open("knowledge")
	b.agree()
	b.click("summary", "Assert")
	b.fill("#assert [name=key]", "db/primary")
	b.fill("#assert [name=value]", `{"region": `)
	b.click("button", "Assert")
	b.awaitText(".refusal", "begins as JSON")
	b.fill("#assert [name=value]", "eu-west")
	b.fill("#assert [name=evidence]", "it takes writes")
	b.click("button", "Assert")
	b.awaitText("#standing", "it takes writes")

	b.click("summary", "Assert another")
	b.fill("textarea[name=value]", `{"region": "us-east"}`)
	b.click("button", "Assert")
	b.awaitText("#value", "us-east")
	b.agree()
	b.click("button", "Bring back")
	b.awaitText("h2", "Judge version 3")
	b.fill("[name=reason]", "I asked the database")
	b.click("button", "Approve")
	b.awaitText("#history", "I asked the database")
	awaitItem(b.t, c, "db/primary", contracts.TierApproved, `"eu-west"`)

	b.open("knowledge")
	b.fill("[name=q]", "WEST primary")
	b.click("button", "Find")
	b.until(`location.search.includes("WEST") && document.querySelectorAll("tbody tr").length === 1`)
	b.awaitText("tbody", "eu-west")
}

func resolvesConflicts(b *tab, c, learner *client.Client) {
	t := b.t
	dispute := func(key string) contracts.Conflict {
		must(c.KnowledgeAssert(t.Context(), contracts.AssertKnowledge{Key: key, Value: json.RawMessage(`"first"`)}))(t)
		must(c.KnowledgeAssert(t.Context(), contracts.AssertKnowledge{Key: key, Value: json.RawMessage(`"north"`), BaseVersion: 1}))(t)
		conflict := *must(learner.KnowledgeAssert(t.Context(), contracts.AssertKnowledge{Key: key, Value: json.RawMessage(`"south"`)}))(t).Conflict
		b.click("tbody a", key)
		b.awaitText("#status", "open")
		return conflict
	}
	b.open("conflicts")
	rival := dispute("db/replica").Sides[1]
	b.click("#side-"+rival.ValueHash+" button", "Pick")
	b.awaitText("#side-"+rival.ValueHash, "Winner")
	awaitItem(t, c, "db/replica", contracts.TierCandidate, string(rival.Value))

	b.open("conflicts")
	rival = dispute("db/backup").Sides[1]
	b.click("#side-"+rival.ValueHash+" summary", "vote")
	b.click("button", "Open the vote")
	b.awaitText("#vote", "accepted")
	awaitItem(t, c, "db/backup", contracts.TierCandidate, string(rival.Value))

	b.open("conflicts")
	sides := dispute("db/cache").Sides
	b.agree()
	b.click("#side-"+sides[0].ValueHash+" button", "Reject")
	awaitItem(t, c, "db/cache", contracts.TierCandidate, string(sides[1].Value))
}

func changesConcepts(b *tab, c, learner *client.Client) {
	t, key := b.t, contracts.ConceptKey("orders", "takings")
	b.open("concepts?define=takings")
	b.fill("#define [name=means]", "price times moonshine")
	b.click("button", "Define")
	b.awaitText(".refusal", "moonshine")
	b.fill("#define [name=means]", "price times quantity")
	b.click("button", "Define")
	b.awaitText("#means", "price times quantity")
	b.click("button", "Confirm")
	b.awaitText("#tier", "confirmed")

	must(c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: "total takings"}))(t)
	b.click("summary", "Define it anew")
	b.fill("#redefine [name=means]", "price")
	b.click("button", "See what would change")
	b.awaitText("#changed", "is 58")
	b.awaitText("#changed", "is 14")
	awaitItem(t, c, key, contracts.TierConfirmed, "price times quantity")
	b.click("button", "Make this change")
	b.await("#history")
	awaitItem(t, c, key, contracts.TierCandidate, `"means":"price"`)
	b.agree()
	b.click("button", "Bring back")
	b.awaitText("h2", "Judge version 3")
	awaitItem(t, c, key, contracts.TierConfirmed, "price times quantity")

	b.click("button", "Switch off")
	b.await("#why-not")
	b.click("button", "Switch on")
	b.awaitGone("#why-not")
	b.click("summary", "Other names")
	b.fill("[name=synonyms]", "turnover, sales")
	b.click("button", "Add")
	b.awaitText(".facts", "Also called")
	b.click("summary", "Other names")
	b.click("button", "Remove “sales”")
	awaitItem(t, c, key, contracts.TierConfirmed, `["turnover"]`)

	must(c.ConceptDefine(t.Context(), contracts.DefineConcept{Text: "gain is takings minus fee"}))(t)
	must(learner.ConceptDefine(t.Context(), contracts.DefineConcept{Text: "gain is price minus fee"}))(t)
	gain := itemAt(t, c, contracts.ConceptKey("orders", "gain"))
	rival := must(c.ConflictGet(t.Context(), contracts.GetConflict{ID: gain.ConflictID}))(t).Conflict.Sides[1]
	b.open("concept?name=gain")
	b.click("#side-"+rival.ValueHash+" button", "Pick")
	b.awaitText("#side-"+rival.ValueHash, "shown")
	awaitItem(t, c, gain.Key, contracts.TierCandidate, string(rival.Value))
	b.click("summary", "Tell apart")
	b.fill("[name=new_name]", "spread")
	b.click("button", "Tell them apart")
	awaitItem(t, c, contracts.ConceptKey("orders", "spread"), contracts.TierCandidate, "minus fee")
}

func keepsDocuments(b *tab, c *client.Client) {
	b.open("documents")
	b.click("summary", "Register")
	const unclear = "Charm means price times luck.\r\nWhimsy means fee times mood.\r\n"
	// As Notepad saves it: UTF-16 with a byte order mark.
	eval[bool](b, `(files => { files.items.add(new File([Uint16Array.from("\ufeff" + %s, c => c.charCodeAt(0))], "glossary.txt"));
		return !!(document.querySelector("[name=file]").files = files.files) })(new DataTransfer())`,
		"Bulk order means quantity over 5.\r\n"+unclear)
	b.click("button", "Register")
	b.awaitText("#defined", "quantity over 5")
	b.click("summary", "Edit")
	b.fill("textarea", "Bulk order means quantity over 2.\n"+unclear)
	b.click("button", "Register a new version")
	b.awaitText("#defined", "quantity over 2")

	b.click(".tabs a", "Open questions")
	b.awaitText("h2", "Whimsy")
	b.click("summary", "Define it")
	b.fill("details[open] [name=means]", "price plus fee")
	b.click("button", "Define")
	awaitItem(b.t, c, contracts.ConceptKey("orders", "charm"), contracts.TierCandidate, "price plus fee")
	b.until(`document.querySelectorAll("section.card").length === 1`)
	b.click("button", "Dismiss")
	b.awaitText(".empty", "no question")

	b.open("document?name=glossary")
	b.agree()
	b.click("button", "Delete")
	b.awaitText(".empty", "No document yet")
}

func reviewsInvestigations(b *tab, c *client.Client) {
	t := b.t
	for _, text := range []string{"total profit", "average zest"} {
		must(c.QuestionAsk(t.Context(), contracts.AskQuestion{Text: text}))(t)
	}
	b.open("demand")
	b.agree()
	b.click("#term-zest button", "Close")
	b.awaitGone("#term-zest")
	b.click("#term-profit button", "Investigate")
	b.click("#candidate-1 button", "Approve")
	b.awaitText("#status", "resolved")
	awaitItem(t, c, contracts.ConceptKey("orders", "profit"), contracts.TierApproved, "cost")

	start := func(term string) {
		b.open("investigations")
		b.click("summary", "Start")
		b.fill("[name=term]", term)
		b.click("button", "Investigate")
		b.awaitText("#status", "awaiting review")
	}
	start("burden")
	b.fill("#own-words [name=means]", "fee times gravity")
	b.click("#own-words button", "Define")
	b.awaitText(".refusal", "gravity")
	b.fill("#own-words [name=means]", "fee times quantity")
	b.click("#own-words button", "Define")
	b.await("#resolved")
	awaitItem(t, c, contracts.ConceptKey("orders", "burden"), contracts.TierConfirmed, "fee times quantity")

	start("")
	b.click("#dismiss button", "Dismiss")
	b.awaitText("#status", "dismissed")
	b.click("button", "Run anew")
	b.awaitText("#status", "awaiting review")
	b.awaitText("h1", "All tables")
}

func runsEvaluations(b *tab, c *client.Client, orders string) {
	t := b.t
	b.open("evaluations")
	b.click("summary", "New question set")
	b.fill("#put [name=name]", "basics")
	b.fill("#put [name=text]", "question,expected\ntotal quantity of Tea,13\n")
	b.click("button", "Store")
	b.click("summary", "Edit")
	b.fill("#edit textarea", eval[string](b, `document.querySelector("#edit textarea").value`)+"how many orders are there?\nwhat is the weather?,,yes\n")
	b.click("button", "Store a new version")
	b.awaitText("h2", "3 questions")
	b.click("button", "Confirm")
	b.awaitText("#runs", "3 of 3")

	putOrders(t, c, orders+"Cocoa,6,2,2,3\n")
	b.click("button", "Run now")
	b.awaitText("#passed", "2 of 3")
	b.awaitText("#worse", "how many orders are there?")
	b.awaitText("#worse", "the table orders went from version 1 to 2")
	for page, text := range map[string]string{"evaluations": "1 worse", "evaluation-runs": "3 of 3", "quality": "declined", "feedback": "No row is marked"} {
		b.open(page)
		b.awaitText("main", text)
	}
	b.open("question-set?name=basics")
	b.agree()
	b.click("button", "Delete")
	b.awaitText(".empty", "No question set yet")
	if sets := must(c.QuestionSetList(t.Context(), contracts.ListQuestionSets{}))(t).Items; len(sets) > 0 {
		t.Errorf("%+v is still there", sets)
	}
}
