package auth_test

import (
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

func newStore(t *testing.T) *auth.Store {
	t.Helper()
	store := &auth.Store{Path: filepath.Join(t.TempDir(), "credentials.json")}
	t.Cleanup(store.Wait)
	return store
}

func newScope(business string, hosts ...string) auth.Scope {
	scope := auth.Scope{Business: expect.Must(model.ParseDomain(business))}
	for _, host := range hosts {
		scope.Hosts = append(scope.Hosts, expect.Must(model.ParseDomain(host)))
	}
	return scope
}

func newRequest(business, host, scheme string) pipeline.CredentialRequest {
	target := &url.URL{Scheme: "https", Host: host, Path: "/orders"}
	return pipeline.CredentialRequest{Business: newScope(business).Business, Target: target, Scheme: scheme}
}

func saveKey(t *testing.T, store *auth.Store, secret, business string, hosts ...string) {
	t.Helper()
	expect.Equal(t, store.SaveKey(t.Context(), newScope(business, hosts...), pipeline.Credential{Secret: secret}), nil)
}

func readStore(store *auth.Store) string { return string(expect.Must(os.ReadFile(store.Path))) }

func writeStore(t *testing.T, store *auth.Store, content string) {
	t.Helper()
	expect.Equal(t, os.WriteFile(store.Path, []byte(content), 0o600), nil)
}

// copyReleasedFile installs a file that the login command of release 0.1.0 wrote.
func copyReleasedFile(t *testing.T, store *auth.Store) string {
	t.Helper()
	content := string(expect.Must(os.ReadFile("testdata/credentials-0.1.0.json")))
	writeStore(t, store, content)
	return content
}

func TestCredentialScope(t *testing.T) {
	store := newStore(t)
	saveKey(t, store, "shop-key", "shop.example", "api.platform.example", "port.example:8443")
	saveKey(t, store, "forum-key", "forum.cafe.example")
	saveKey(t, store, "port-key", "clinic.example:8443")
	for _, test := range []struct{ business, host, expected string }{
		{business: "shop.example", host: "shop.example", expected: "shop-key"},
		{business: "www.shop.example", host: "api.shop.example", expected: "shop-key"},
		{business: "shop.example:8443", host: "shop.example:8443", expected: "shop-key"},
		{business: "shop.example", host: "API.platform.example", expected: "shop-key"},
		{business: "shop.example", host: "port.example:8443", expected: "shop-key"},
		{business: "shop.example", host: "port.example"},
		{business: "shop.example", host: "other.api.platform.example"},
		{business: "shop.example", host: "myshop.example"},
		{business: "shop.example", host: "shop.example.other.example"},
		{business: "forum.shop.example", host: "shop.example"},
		{business: "forum.shop.example", host: "forum.shop.example"},
		{business: "other.example", host: "shop.example"},
		{business: "other.example", host: "api.platform.example"},
		{business: "forum.cafe.example", host: "cafe.example"},
		{business: "cafe.example", host: "forum.cafe.example"},
		{business: "clinic.example:8443", host: "clinic.example:8443", expected: "port-key"},
		{business: "clinic.example", host: "clinic.example:8443", expected: "port-key"},
		{business: "clinic.example", host: "clinic.example"},
	} {
		t.Run(test.business+" to "+test.host, func(t *testing.T) {
			credential, err := store.GetCredential(t.Context(), newRequest(test.business, test.host, "api_key"))
			expect.Equal(t, credential.Secret, test.expected)
			expect.Equal(t, errors.Is(err, pipeline.ErrNoCredential), test.expected == "")
		})
	}
}

func TestMissingCredentialNamesLoginCommand(t *testing.T) {
	store := newStore(t)
	saveKey(t, store, "shop-key", "shop.example", "a.example")
	saveKey(t, store, "api-key", "api.cafe.example")
	for expected, request := range map[string]pipeline.CredentialRequest{
		"`nod-mcp login shop.example --host a.example --host b.example`": newRequest("shop.example", "b.example", "api_key"),
		"`nod-mcp login cafe.example --oauth`":                           newRequest("cafe.example", "cafe.example", "oauth2"),
		"`nod-mcp login cafe.example`":                                   newRequest("cafe.example", "a$(b).example", "bearer"),
		"api.cafe.example serves only calls about that domain":           newRequest("cafe.example", "api.cafe.example", "bearer"),
	} {
		_, err := store.GetCredential(t.Context(), request)
		expect.Error(t, err, expected)
	}
}

func TestListSecretsCoversSiteAndNamedHosts(t *testing.T) {
	store := newStore(t)
	saveKey(t, store, "subdomain-key", "api.shop.example")
	saveKey(t, store, "merchant-key", "merchant.example", "shop.example")
	saveKey(t, store, "other-key", "other.example")
	secrets := store.ListSecrets(newScope("shop.example").Business)
	slices.Sort(secrets)
	expect.Equal(t, secrets, []string{"merchant-key", "subdomain-key"})
}

func TestReleasedFileOpensWhole(t *testing.T) {
	store := newStore(t)
	copyReleasedFile(t, store)
	for business, expected := range map[string]pipeline.Credential{
		"shop.example":          {Secret: "key-shop-0001", Header: "X-Shop-Key"},
		"cafe.example":          {Secret: "key-www-0002"},
		"clinic.example:8443":   {Secret: "key-port-0003"},
		"api.store.example":     {Secret: `Token key-api-<&>"0004`, Header: "Authorization"},
		"xn--bcher-kva.example": {Secret: "key-idn-0005"},
	} {
		expect.Equal(t, expect.Must(store.GetCredential(t.Context(), newRequest(business, business, "api_key"))), expected)
	}
}

func TestVersionIsLowestThatHoldsTheFile(t *testing.T) {
	store := newStore(t)
	original := copyReleasedFile(t, store)
	saveKey(t, store, "new-key", "new.example")
	expect.Contains(t, readStore(store), `"version": 1`)
	saveKey(t, store, "new-key", "new.example", "platform.example")
	expect.Contains(t, readStore(store), `"version": 2`)
	expect.Equal(t, expect.Must(store.RemoveCredentials(t.Context(), newScope("www.new.example").Business)), true)
	expect.Equal(t, readStore(store), original)
}

func TestUpdateKeepsUnknownMembers(t *testing.T) {
	store := newStore(t)
	writeStore(t, store, `{"version":1,"comment":"mine","credentials":{"shop.example":{"secret":"old","note":"work account"}}}`)
	saveKey(t, store, "new", "shop.example")
	expect.Contains(t, readStore(store), `"comment": "mine"`, `"note": "work account"`, `"secret": "new"`)
}

// The seed makes runs repeatable; -rapid.seed selects another.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestStoreMatchesMapModel(t *testing.T) {
	businesses := []string{"a.example", "www.a.example", "b.a.example", "b.example"}
	rapid.Check(t, func(rt *rapid.T) {
		store := newStore(t)
		expected := map[string]string{}
		for step, business := range rapid.SliceOfN(rapid.SampledFrom(businesses), 1, 4).Draw(rt, "businesses") {
			secret := fmt.Sprintf("key-%d", step)
			if rapid.Bool().Draw(rt, "isLogout") {
				secret = ""
				expect.Must(store.RemoveCredentials(t.Context(), newScope(business).Business))
			} else {
				saveKey(t, store, secret, business)
			}
			expected[strings.TrimPrefix(business, "www.")] = secret
		}
		for _, business := range businesses {
			credential, _ := store.GetCredential(t.Context(), newRequest(business, business, "api_key"))
			if credential.Secret != expected[strings.TrimPrefix(business, "www.")] {
				rt.Fatalf("%s has secret %q, expected %v", business, credential.Secret, expected)
			}
		}
	})
}

func TestConcurrentLoginsAreAllSaved(t *testing.T) {
	const loginCount = 12
	path := filepath.Join(t.TempDir(), "new directory", "credentials.json")
	failures := make([]error, loginCount)
	var logins sync.WaitGroup
	for index := range loginCount {
		logins.Go(func() {
			scope := newScope(fmt.Sprintf("shop%d.example", index))
			failures[index] = (&auth.Store{Path: path}).SaveKey(t.Context(), scope, pipeline.Credential{Secret: "key"})
		})
	}
	logins.Wait()
	expect.Equal(t, errors.Join(failures...), nil)
	expect.Equal(t, strings.Count(readStore(&auth.Store{Path: path}), ".example"), loginCount)
}

func TestLogoutRemovesTemporaryCopies(t *testing.T) {
	store := newStore(t)
	saveKey(t, store, "shop-key", "shop.example")
	for _, suffix := range []string{".1234567", ".bak"} {
		expect.Equal(t, os.WriteFile(store.Path+suffix, []byte(readStore(store)), 0o600), nil)
	}
	expect.Must(store.RemoveCredentials(t.Context(), newScope("shop.example").Business))
	expect.Equal(t, expect.Must(filepath.Glob(store.Path+".*")), []string{store.Path + ".bak", store.Path + ".lock"})
	expect.Lacks(t, readStore(store), "shop-key")
}

func TestReadResetsMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits for other users")
	}
	store := newStore(t)
	copyReleasedFile(t, store)
	expect.Equal(t, os.Chmod(store.Path, 0o644), nil)
	expect.Must(store.GetCredential(t.Context(), newRequest("shop.example", "shop.example", "api_key")))
	expect.Equal(t, expect.Must(os.Stat(store.Path)).Mode().Perm(), 0o600)
}

func TestUnreadableFileIsNotOverwritten(t *testing.T) {
	store := newStore(t)
	for content, expected := range map[string]string{
		`{"version":3,"credentials":[]}`:                  "newer nod-mcp",
		`{"credentials":[],"version":3}`:                  "newer nod-mcp",
		`{"version":1,"credentials":{"a.example":hunter2`: "damaged",
		`{}`: "damaged",
	} {
		writeStore(t, store, content)
		err := store.SaveKey(t.Context(), newScope("shop.example"), pipeline.Credential{Secret: "new"})
		expect.Error(t, err, expected)
		expect.Lacks(t, err.Error(), "hunter2")
		expect.Equal(t, readStore(store), content)
	}
}

func TestSaveKeyRejectsPublicSuffix(t *testing.T) {
	expect.Error(t, newStore(t).SaveKey(t.Context(), newScope("github.io"), pipeline.Credential{Secret: "key"}), "many owners")
}

func TestParseSecret(t *testing.T) {
	for _, input := range []string{"k-1\n", " k-1\r\n", "\ufeffk-1", "\xff\xfek\x00-\x001\x00\r\x00\n\x00"} {
		expect.Equal(t, expect.Must(auth.ParseSecret([]byte(input))), "k-1")
	}
	oversized := strings.Repeat("k", auth.MaxSecretSize+1)
	for input, expected := range map[string]string{"\n": "empty", "a\nb": "one line", "“k”": "curly quotes", oversized: "16 KiB"} {
		_, err := auth.ParseSecret([]byte(input))
		expect.Error(t, err, expected)
	}
}

func TestValidateHeader(t *testing.T) {
	expect.Equal(t, auth.ValidateHeader("X-Shop-Key"), nil)
	expect.Error(t, auth.ValidateHeader("Host"), `"Host"`)
	expect.Error(t, auth.ValidateHeader("X Key"), `"X Key"`)
}

func FuzzCredentialsFile(f *testing.F) {
	f.Add(string(expect.Must(os.ReadFile("testdata/credentials-0.1.0.json"))))
	f.Add(`{"version":2,"credentials":{"a.example":{"hosts":["b.example"],"oauth2":{"access_token":"t"}},"b.example":null}}`)
	f.Fuzz(func(t *testing.T, content string) {
		store := newStore(t)
		writeStore(t, store, content)
		if err := store.SaveKey(t.Context(), newScope("new.example"), pipeline.Credential{Secret: "key"}); err != nil {
			expect.Equal(t, readStore(store), content)
			return
		}
		expect.Equal(t, expect.Must(store.GetCredential(t.Context(), newRequest("new.example", "new.example", "api_key"))).Secret, "key")
	})
}
