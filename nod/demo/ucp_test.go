package demo_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

func TestUCPCartIsSavedInANewStateDirectory(t *testing.T) {
	stateDirectory := filepath.Join(t.TempDir(), "state")
	sendToNewServer := func(method, path, body string) string {
		server := demo.New("", time.Now)
		server.StateDirectory = stateDirectory
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, httptest.NewRequest(method, "/"+demo.UCPShop+"/api/ucp"+path, strings.NewReader(body)))
		return recorder.Body.String()
	}
	expect.Contains(t, sendToNewServer(http.MethodPost, "/carts", `{"line_items":[{"item":{"id":"flask-1"},"quantity":2}]}`), "CART-1001")
	expect.Contains(t, sendToNewServer(http.MethodGet, "/carts/CART-1001", ""), "Steel flask", `"amount":4800`)
}
