package model

// A Document is a NOD manifest as a site serves it, readable or not.
type Document struct {
	Domain Domain
	URL    string
	Header map[string][]string
	Body   []byte
}
