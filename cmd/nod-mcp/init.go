package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/generate"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// classificationFlags are the two facts that v0.2 requires and v0.1 lacks.
type classificationFlags struct {
	NAICS    string `name:"naics" placeholder:"CODE" help:"The NAICS 2022 code, such as 722511."`
	Category string `placeholder:"C" help:"The Google Business Profile category, such as Bistro."`
}

type initCommand struct {
	Name string `placeholder:"N" help:"The business's name."`
	URL  string `name:"url" placeholder:"U" help:"Its web address."`
	classificationFlags
	From string `placeholder:"DOMAIN" help:"Draft it from this site's home page. The other flags override."`
}

func (c *initCommand) Run(s *settings) error {
	facts := generate.Facts{Name: c.Name, URL: c.URL, NAICS: c.NAICS, Category: c.Category}
	var page *model.Manifest
	var siteNotes []string
	if c.From != "" {
		client := s.newClient()
		var err error
		page, err = readSitePages(context.Background(), client, c.From)
		if err != nil {
			return fmt.Errorf("%w; give --name, --url, --naics and --category instead of --from", err)
		}
		siteNotes = listReplacedSources(context.Background(), client, c.From)
	}
	draft, err := generate.NewDraft(facts, page, time.Now())
	if err != nil {
		return err
	}
	draft.Notes = append(draft.Notes, siteNotes...)
	return printDraft(draft)
}

// readSitePages reads the home page, and the contact page where agents would: once a manifest is published, they read neither.
func readSitePages(ctx context.Context, client *nod.Client, domain string) (*model.Manifest, error) {
	page, err := client.HomePage(ctx, domain)
	if err != nil {
		return nil, err
	}
	for _, action := range []string{"get_hours", "contact_support"} {
		page = client.ExtendManifest(ctx, page, model.ActionNamed(action))
	}
	return page, nil
}

// listReplacedSources warns where agents now use a source that outranks the page, and that the draft would replace.
func listReplacedSources(ctx context.Context, client *nod.Client, domain string) []string {
	current, err := client.Lookup(ctx, domain)
	if err != nil || current.Source == model.SourceSchemaOrg || current.Source == model.SourcePage {
		return nil
	}
	return []string{fmt.Sprintf("Agents now read this site's %s data at %s. The draft would replace that, and has none of its endpoints; "+
		"add them before you publish.", current.Source, current.URL)}
}

// printDraft writes the manifest to stdout and the notes to stderr. It returns exitInvalid for an invalid manifest.
func printDraft(draft *generate.Draft) error {
	if _, err := os.Stdout.Write(draft.File); err != nil {
		return err
	}
	for _, note := range draft.Notes {
		fmt.Fprintln(os.Stderr, "note:", report.SanitizeLine(note))
	}
	if !draft.IsValid {
		fmt.Fprintln(os.Stderr, "nod-mcp: the output is not a valid manifest; nod-mcp validate lists its errors.")
		return exitInvalid
	}
	return nil
}
