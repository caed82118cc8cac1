package main

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func TestParseParams(t *testing.T) {
	for arguments, expected := range map[string]string{
		`name=Ann|note=a=b|empty=`:         `{"empty":"","name":"Ann","note":"a=b"}`,
		`n=2|gift=true|code=007|time=9:00`: `{"code":"007","gift":true,"n":2,"time":"9:00"}`,
		`items=[{"id": 1}]|to={"a":"b"}`:   `{"items":[{"id":1}],"to":{"a":"b"}}`,
		`postal_code=98101|pin="12"`:       `{"pin":"12","postal_code":"98101"}`,
		`items=[{id: 1}]`:                  "the value of items is not valid JSON",
		`a=1|a=2`:                          "each parameter once",
		`items`:                            "as name=value",
	} {
		params, err := parseParams(strings.Split(arguments, "|"), func() []string { return []string{"postal_code"} })
		actual := fmt.Sprint(err)
		if err == nil {
			actual = string(must(json.Marshal(params, json.Deterministic(true))))
		}
		if !strings.Contains(actual, expected) {
			t.Errorf("%s gives %s, expected %s", arguments, actual, expected)
		}
	}
}

// startOrderServer serves the demo restaurant's manifest for every domain, and passes each order to handleOrder.
// It returns the settings of a program that uses it, and that has no way to ask for approval.
func startOrderServer(t *testing.T, onManifest func(domain string), handleOrder http.HandlerFunc) []string {
	t.Helper()
	router := http.NewServeMux()
	router.HandleFunc("GET /{domain}/nod.json", func(w http.ResponseWriter, r *http.Request) {
		onManifest(r.PathValue("domain"))
		replacer := strings.NewReplacer(manifests.Restaurant, r.PathValue("domain"), `"api_key"`, `"none"`)
		_, _ = replacer.WriteString(w, string(manifests.Read(manifests.Restaurant, time.Now())))
	})
	router.HandleFunc("POST /{domain}/api/orders", handleOrder)
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return []string{
		"NOD_LOCAL_MANIFEST_SERVER=" + server.URL,
		"NOD_RECEIPTS_FILE=" + filepath.Join(t.TempDir(), "receipts.jsonl"),
		"NOD_APPROVAL=browser",
		"BROWSER=" + filepath.Join(t.TempDir(), "absent"),
	}
}

func newOrderArguments(domain string) []string {
	return []string{"perform", domain, "order_food", `items=[{"item_id":"dan-dan","quantity":2}]`, "--amount", "31"}
}

func listReceipts(t *testing.T, settings []string, args ...string) []report.Receipt {
	t.Helper()
	var listed report.Receipts
	output := must(newCommand(t, settings, append([]string{"receipts", "--json"}, args...)...).Output())
	if err := json.Unmarshal(output, &listed); err != nil || len(listed.Warnings) > 0 {
		t.Fatalf("the receipts cannot be read (%v): %.500s", err, output)
	}
	return listed.Receipts
}

func TestPerformExitCodeAndReceiptGiveOutcome(t *testing.T) {
	statuses := map[string]int{"done.localhost": 201, "accepted.localhost": 202, "rejected.localhost": 422, "unknown.localhost": 503}
	settings := startOrderServer(t, func(string) {}, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(statuses[r.PathValue("domain")])
	})
	settings = append(settings, "NOD_AUTO_APPROVE=done.localhost,accepted.localhost,rejected.localhost,unknown.localhost")
	for outcome, expectedCode := range map[string]int{"done": 0, "accepted": 0, "unapproved": 1, "rejected": 3, "unknown": 4} {
		command := newCommand(t, settings, newOrderArguments(outcome+".localhost")...)
		output, _ := command.CombinedOutput()
		if code := command.ProcessState.ExitCode(); code != expectedCode {
			t.Errorf("%s: exit code %d, expected %d: %s", outcome, code, expectedCode, output)
		}
	}
	receipts := listReceipts(t, settings)
	for _, receipt := range receipts {
		if receipt.Domain != string(receipt.Outcome)+".localhost" || receipt.Amount != "31" {
			t.Errorf("unexpected receipt %+v", receipt)
		}
	}
	counts := []int{len(receipts), len(listReceipts(t, settings, "done.localhost")), len(listReceipts(t, settings, "--limit", "3"))}
	if err := newCommand(t, settings, "receipts", "done.localhost", "--clear").Run(); err == nil {
		t.Error("--clear with a domain succeeded")
	}
	must(newCommand(t, settings, "receipts", "--clear").Output())
	if actual := fmt.Sprint(counts, len(listReceipts(t, settings))); actual != "[4 1 3] 0" {
		t.Errorf("the counts of all, filtered and limited receipts, and after --clear, are %s, expected [4 1 3] 0", actual)
	}
}

func TestPerformKeepsDeclaredStringAsText(t *testing.T) {
	command := newCommand(t, nil, "perform", manifests.Restaurant, "book_table",
		"date=2099-01-05", "time=18:00", "party_size=2", "guest_name=12", "--dry-run")
	assertContains(t, string(must(command.Output())), `"guest_name":"12"`, `"party_size":2`)
}

func TestClosedStdinEndsWaitForPage(t *testing.T) {
	browserProgram, err := exec.LookPath("true")
	if err != nil {
		t.Skip("there is no program named true to stand in for a browser")
	}
	client := newRawClient(t, newCommand(t, []string{"NOD_APPROVAL=browser", "NOD_APPROVAL_WAIT=1h", "BROWSER=" + browserProgram}))
	client.sendMessages(formatToolCall(1, "perform_action", `{"domain":"demo-restaurant.localhost","action":"cancel_order","params":{"order_id":"ORD-1"}}`))
	must(0, client.in.Close())
	assertContains(t, client.readMessage(), "Nothing was sent", "the client disconnected")
	client.assertCleanExit()
}
