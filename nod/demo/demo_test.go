package demo_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

// A demoClient calls a demo server on loopback, and keeps its cookies.
type demoClient struct {
	t         *testing.T
	serverURL string
	http      *http.Client
	header    http.Header
}

func newServer(manifestDirectory string) *demo.Server {
	return demo.New(manifestDirectory, func() time.Time { return fakeweb.Start })
}

func startServer(t *testing.T, handler *demo.Server) demoClient {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return demoClient{
		t: t, serverURL: server.URL, http: &http.Client{Jar: expect.Must(cookiejar.New(nil))},
		header: http.Header{"X-Api-Key": {demo.Credential}, "Authorization": {"Bearer " + demo.Credential}},
	}
}

func (c demoClient) getLocalURL(url string) string {
	return c.serverURL + "/" + strings.TrimPrefix(url, "https://")
}

func (c demoClient) sendRequest(method, url, body string) (status int, responseBody string) {
	request := expect.Must(http.NewRequestWithContext(c.t.Context(), method, c.getLocalURL(url), strings.NewReader(body)))
	request.Header = c.header.Clone()
	response, err := c.http.Do(request)
	expect.Equal(c.t, err, nil)
	defer response.Body.Close()
	return response.StatusCode, string(expect.Must(io.ReadAll(response.Body)))
}

// assertResponse sends "METHOD URL", and checks the status and parts of the body.
func (c demoClient) assertResponse(route, body string, expectedStatus int, parts ...string) {
	c.t.Helper()
	method, url, _ := strings.Cut(route, " ")
	status, responseBody := c.sendRequest(method, url, body)
	if status != expectedStatus {
		c.t.Fatalf("%s %.80s: status %d, expected %d: %s", route, body, status, expectedStatus, responseBody)
	}
	expect.Contains(c.t, responseBody, parts...)
}

const (
	shopAPI       = manifests.Shop + "/api"
	restaurantAPI = manifests.Restaurant + "/api"
	appointments  = manifests.Health + "/api/appointments"

	twoTents    = `{"sku":"TENT-2P","quantity":2}`
	foodOrder   = `{"items":[{"item_id":"dan-dan","quantity":2}],"customer_name":"Ann Lee"}`
	tableAtSix  = `{"date":"2027-03-02","time":"18:00","party_size":2,"guest_name":"Ann Lee"}`
	checkUpAt9  = `{"patient_name":"Ann Lee","date_of_birth":"1990-01-01","reason":"Check-up","provider_id":"family",` + checkUpTime
	checkUpTime = `"preferred_date":"2027-03-02","preferred_time":"09:00"}`
)

func TestOrdersHoldStockUntilCancelledOrNextDay(t *testing.T) {
	client := startServer(t, newServer(""))
	client.assertResponse("POST "+shopAPI+"/orders", `{"items":[`+twoTents+","+twoTents+`]}`, 422, "only 3")
	client.assertResponse("POST "+shopAPI+"/orders", `{"items":[{"sku":"TENT-2P","quantity":-1}]}`, 422, "at least 1")
	client.assertResponse("POST "+shopAPI+"/orders", `{"note":"`+strings.Repeat("x", 40_000)+`"}`, 400, "32 KiB")
	client.assertResponse("POST "+shopAPI+"/orders", `{"items":[`+twoTents+`]}`, 201, `"total":658`)
	client.assertResponse("POST "+shopAPI+"/orders", `{"items":[`+twoTents+`]}`, 422, "only 1")
	client.assertResponse("PATCH "+shopAPI+"/orders/SW-1001", `{"items":[{"sku":"TENT-2P","quantity":3}]}`, 200, `"total":987`)
	client.assertResponse("GET "+shopAPI+"/inventory/TENT-2P", "", 200, `"quantity":0`)
	client.assertResponse("DELETE "+shopAPI+"/orders/SW-1001", "", 200, "cancelled")
	client.assertResponse("PATCH "+shopAPI+"/orders/SW-1001", `{"items":[`+twoTents+`]}`, 422, "already cancelled")
	client.assertResponse("GET "+shopAPI+"/inventory/TENT-2P", "", 200, `"quantity":3`)

	today := newServer("")
	today.StateDirectory = t.TempDir()
	startServer(t, today).assertResponse("POST "+shopAPI+"/orders", `{"items":[`+twoTents+`]}`, 201)
	tomorrow := demo.New("", func() time.Time { return fakeweb.Start.Add(25 * time.Hour) })
	tomorrow.StateDirectory = today.StateDirectory
	startServer(t, tomorrow).assertResponse("POST "+shopAPI+"/orders", `{"items":[`+twoTents+`]}`, 201, "SW-1002")
}

func TestBookingsHoldTheirTimeUntilMovedOrCancelled(t *testing.T) {
	client := startServer(t, newServer(""))
	client.assertResponse("POST "+appointments, checkUpAt9, 201, "APT-1001")
	client.assertResponse("POST "+appointments, checkUpAt9, 422, "10:30")
	client.assertResponse("PATCH "+appointments+"/APT-1001", `{"preferred_time":"13:00"}`, 200, "13:00", "2027-03-02")
	client.assertResponse("POST "+appointments, checkUpAt9, 201, "APT-1002")
	client.assertResponse("DELETE "+appointments+"/APT-1002", "", 200, "cancelled")
	client.assertResponse("PATCH "+appointments+"/APT-1002", "{}", 422, "cancelled")
	client.assertResponse("POST "+appointments, checkUpAt9, 201)
	client.assertResponse("POST "+appointments, strings.Replace(checkUpAt9, "2027-03-02", "2026-03-02", 1), 422)

	for _, expectedStatus := range []int{201, 201, 422} {
		client.assertResponse("POST "+restaurantAPI+"/reservations", tableAtSix, expectedStatus)
	}
	client.assertResponse("PATCH "+restaurantAPI+"/reservations/RES-1001", `{"party_size":5}`, 200, `"party_size":5`, "18:00")
	client.assertResponse("PATCH "+restaurantAPI+"/reservations/RES-1001", `{"party_size":9}`, 422, "party_size")
}

func TestCartBelongsToItsSessionCookie(t *testing.T) {
	client := startServer(t, newServer(""))
	client.assertResponse("POST "+shopAPI+"/cart/items", twoTents, 201, `"total":658`)
	client.assertResponse("POST "+shopAPI+"/cart/items", twoTents, 422, "only 3")
	client.assertResponse("POST "+shopAPI+"/cart/items", `{"sku":"STOVE-1","quantity":1}`, 201, `"total":706`)
	client.assertResponse("PATCH "+shopAPI+"/cart/items/STOVE-1", `{"quantity":2}`, 200, `"total":754`)
	client.assertResponse("DELETE "+shopAPI+"/cart/items/TENT-2P", "", 200, `"total":96`)

	otherSession := client
	otherSession.http = &http.Client{}
	otherSession.assertResponse("POST "+shopAPI+"/cart/checkout", "", 422, "empty")

	client.assertResponse("POST "+shopAPI+"/cart/checkout", "", 201, "SW-1001", `"total":96`)
	client.assertResponse("GET "+shopAPI+"/cart", "", 200, `"items":[]`, `"total":0`)
}

func TestStateDirectorySharesOrdersAndHoldsNoPersonalValue(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "state")
	startProcess := func() demoClient {
		server := newServer("")
		server.StateDirectory = directory
		return startServer(t, server)
	}
	first := startProcess()
	second := startProcess()
	first.assertResponse("POST "+restaurantAPI+"/orders", foodOrder, 201, "ORD-1001")
	second.assertResponse("POST "+restaurantAPI+"/orders", foodOrder, 201, "ORD-1002")
	second.assertResponse("DELETE "+restaurantAPI+"/orders/ORD-1001", "", 200)
	first.assertResponse("GET "+restaurantAPI+"/orders/ORD-1001", "", 200, "cancelled")
	first.assertResponse("POST "+restaurantAPI+"/reservations", tableAtSix, 201)
	first.assertResponse("POST "+appointments, checkUpAt9, 201)
	for _, domain := range []string{manifests.Restaurant, manifests.Health} {
		content := expect.Must(os.ReadFile(filepath.Join(directory, domain+".json")))
		expect.Lacks(t, string(content), "Ann Lee", "1990-01-01", "Check-up")
	}

	expect.Equal(t, demo.ClearState(directory), nil)
	first.assertResponse("GET "+restaurantAPI+"/orders/ORD-1001", "", 404)
}

func TestServesContributorManifests(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "manifests")
	expect.Equal(t, os.Mkdir(directory, 0o700), nil)
	client := startServer(t, newServer(directory))
	withMarkup := strings.Replace(sample.Manifest(sample.Open, sample.Purchase), "Café Zoë", `<script>alert(1)</script>\u202e`, 1)
	for name, content := range map[string]string{
		"shop.example.json":       withMarkup,
		"broken.example.json":     "{\n\"nod_version\": 1,\n}",
		"nod.json":                "{}",
		"../outside.example.json": "{}",
	} {
		expect.Equal(t, os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600), nil)
	}
	_, page := client.sendRequest(http.MethodGet, "", "")
	expect.Contains(t, page, "Pike Place Noodle House", "&lt;script&gt;alert(1)", "trailing comma",
		`href="/shop.example/nod.json"`, "<code>nod.json</code> is not served")
	expect.Lacks(t, page, "<script", "\u202e")
	statuses := map[string]int{"shop.example": 200, manifests.Shop: 200, "absent.example": 404, "..%2Foutside.example": 404}
	for domain, expectedStatus := range statuses {
		client.assertResponse("GET "+domain+"/nod.json", "", expectedStatus)
	}
}
