// Package nod reads what a business publishes for AI agents, and says what an
// agent may do there.
//
// [Client.Lookup] finds a business's [Manifest]. Its Check method answers a
// [Question] with a [Verdict], and does no I/O. Package pipeline carries actions
// out. Every string in a Manifest is the business's own text; package report
// makes it safe to show.
package nod

// Version is the release of this module. Release builds stamp their own.
var Version = "0.2.0"
