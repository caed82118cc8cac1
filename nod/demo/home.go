package demo

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

//go:embed home.html
var homeSource string

var getHomeTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("home").Funcs(template.FuncMap{"sanitize": report.SanitizeLine}).Parse(homeSource))
})

type homePage struct {
	Cards         []card
	MisnamedFiles []string
	UCPShop       string
}

// A card is one business as an agent will see it.
type card struct {
	Domain      string
	IsOnDisk    bool
	ReadError   error
	Summary     *report.Summary
	SummaryText string
	Validation  *report.Validation
}

func (s *Server) serveHome(w http.ResponseWriter, _ *http.Request) {
	var contributorCards, demoCards []card
	for _, domain := range s.ListDomains() {
		if next := s.newCard(domain); next.IsOnDisk {
			contributorCards = append(contributorCards, next)
		} else {
			demoCards = append(demoCards, next)
		}
	}
	// A contributor opens the page to see their own files, so those come first.
	page := homePage{Cards: slices.Concat(contributorCards, demoCards), MisnamedFiles: s.ListMisnamedFiles(), UCPShop: UCPShop}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	w.Header().Set("Cache-Control", "no-store")
	_ = getHomeTemplate().Execute(w, page) // it fails only if the client has gone
}

func (s *Server) newCard(domain string) card {
	content, isOnDisk, err := s.readManifest(domain)
	created := card{Domain: domain, IsOnDisk: isOnDisk, ReadError: err}
	if err != nil {
		return created
	}
	result := lint.CheckServed(&model.Document{Domain: must(model.ParseDomain(domain)), Body: content}, s.now())
	created.Validation = report.NewValidation(domain, result).TruncateFindings()
	if manifest := result.Manifest; manifest != nil {
		manifest.URL = "/" + domain + "/nod.json"
		created.Summary = report.NewSummary(manifest, s.now())
		created.SummaryText = report.Render(created.Summary).Text
	}
	return created
}
