package nod_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const homePageWithContactLink = `<a href="/food">Menu</a> <a href="/contact">Contact us</a>`

func TestExtendManifestReadsContactPageOnceAndOnlyWhenNeeded(t *testing.T) {
	web := fakeweb.New(t)
	web.Serve(sample.Host+"/", http.StatusOK, homePageWithContactLink)
	web.Serve(sample.Host+"/contact", http.StatusOK, "<p>Mon-Fri 9am-5pm<p>Phone: 206-555-0142")
	client := web.Client()
	manifest := expect.Must(client.Lookup(t.Context(), sample.Host))
	client.ExtendManifest(t.Context(), manifest, model.ActionNamed("view_menu"))
	expect.Equal(t, len(web.ListRequests("/contact")), 0)

	withHours := client.ExtendManifest(t.Context(), manifest, model.ActionNamed("get_hours"))
	expect.Equal(t, strings.Join(withHours.Business.HoursText, "|"), "Mon-Fri 9am-5pm")
	withPhone := client.ExtendManifest(t.Context(), manifest, model.ActionNamed("contact_support"))
	expect.Equal(t, expect.Must(withPhone.Check(model.Question{Action: "contact_support"})).Offer.URL, "tel:206-555-0142")
	expect.Equal(t, len(web.ListRequests("/contact")), 1)
	expect.Equal(t, len(manifest.Offers), 1)
}

func TestExtendManifestWarnsOfUnreadableContactPage(t *testing.T) {
	web := fakeweb.New(t)
	web.Serve(sample.Host+"/", http.StatusOK, homePageWithContactLink)
	web.Serve(sample.Host+"/contact", http.StatusServiceUnavailable, "")
	client := web.Client()
	manifest := client.ExtendManifest(t.Context(), expect.Must(client.Lookup(t.Context(), sample.Host)), model.ActionNamed("get_hours"))
	expect.Contains(t, strings.Join(manifest.Warnings(time.Time{}), " "), "/contact could not be read", "503")
}
