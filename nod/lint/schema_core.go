package lint

import (
	"strings"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
)

// The two versions share most of their parts, so the schemas are built in code, with each part written once.
var (
	getSchemaV1 = sync.OnceValue(newSchemaV1)
	getSchemaV2 = sync.OnceValue(newSchemaV2)
)

func newSchemaV1() *schemaNode {
	business := newBusinessSchema().addProperties(properties{"type": newEnumNode(spec.BusinessTypes...), "naics_codes": stringList}, "type")
	return newManifestSchema(business).addProperties(properties{
		spec.KeyDiscovery:    newDiscoverySchema(),
		spec.KeyTransactions: newTransactionsSchema(spec.KeyTermsV1, anyString),
		spec.KeyInformation:  newInformationSchema(),
		spec.KeySupport:      newSupportSchema(),
		spec.KeyPoliciesV1:   newPoliciesSchema(spec.KeyConfirmationV1),
	})
}

func newSchemaV2() *schemaNode {
	nonEmptyString := newStringNode(1, 0)
	return newManifestSchema(newBusinessSchema().addProperties(properties{
		"naics_code":               newFormatNode(naicsFormat),
		"gbp_primary_category":     nonEmptyString,
		"gbp_secondary_categories": newListNode(nonEmptyString),
		"dba_names":                newListNode(nonEmptyString),
	}, "naics_code", "gbp_primary_category"))
}

func newManifestSchema(business *schemaNode) *schemaNode {
	extensions := newSectionNode(properties{
		spec.CommerceExtension:  newCommerceSchema(),
		spec.VoiceExtension:     newVoiceSchema(),
		spec.SchemaOrgExtension: newSchemaOrgSchema(),
	})
	extensions.mapValues = anyObject
	return newSectionNode(properties{
		"$schema":          anyURL,
		"nod_version":      newEnumNode(spec.Version1, spec.Version2),
		"generated_at":     newFormatNode(dateTimeFormat),
		"business":         business,
		spec.KeyExtensions: extensions,
	}, "nod_version", "generated_at", "business")
}

func newBusinessSchema() *schemaNode {
	return newObjectNode(properties{
		"name":        newStringNode(1, 0),
		"url":         anyURL,
		"legal_name":  anyString,
		"description": anyString,
		"founded":     anyString,
		"categories":  stringList,
		"logo":        anyURL,
		"schema_org":  anyURL,
		"social":      newMapNode(anyURL),
		"identifiers": newMapNode(anyString),
		"contacts":    newMapNode(newObjectNode(properties{"email": newFormatNode(emailFormat), "phone": anyString, "url": anyURL})),
		"locations":   newListNode(newLocationSchema()),
	}, "name", "url")
}

func newLocationSchema() *schemaNode {
	coordinates := properties{"latitude": newNumberNode(-90, 90), "longitude": newNumberNode(-180, 180)}
	address := properties{"street": anyString, "city": anyString, "state": anyString, "postal_code": anyString, "country": anyString}
	exception := properties{
		"date":   newFormatNode(dateFormat),
		"status": newEnumNode("closed", "modified"),
		"reason": anyString,
		"open":   anyString,
		"close":  anyString,
	}
	return newObjectNode(properties{
		"type":        newEnumNode("physical", "virtual", "headquarters", "warehouse", "office"),
		"name":        anyString,
		"phone":       anyString,
		"email":       newFormatNode(emailFormat),
		"address":     newObjectNode(address),
		"coordinates": newObjectNode(coordinates, "latitude", "longitude"),
		"hours": newObjectNode(properties{
			"timezone":   newFormatNode(timeZoneFormat),
			"regular":    newWeekSchema(),
			"exceptions": newListNode(newObjectNode(exception, "date", "status")),
		}).allowKeys("notes"),
	})
}

// newWeekSchema describes each day as "closed", a list of spans, or an object that is either a span or closed.
func newWeekSchema() *schemaNode {
	times := properties{"open": newFormatNode(clockFormat), "close": newFormatNode(clockFormat)}
	span := newObjectNode(times, "open", "close")
	day := newObjectNode(nil).allowKeys("open", "close", "status")
	day.kinds = []jsondoc.Kind{jsondoc.Object, jsondoc.Array, jsondoc.String}
	day.format = closedFormat
	day.items = newObjectNode(times, "open", "close").addProperties(properties{"label": anyString})
	day.checkFurther = func(c *checker, value jsondoc.Value) {
		switch {
		case value.Kind() != jsondoc.Object:
		case value.Get("status").Text() != "closed":
			c.checkNode(value, span)
		case clockFormat.isValid(value.Get("open").Text()) && clockFormat.isValid(value.Get("close").Text()):
			c.addError(value, codeHours, "%s must be either closed or open at some times, not both.", fieldLabel(value))
		}
	}

	days := properties{}
	for _, name := range spec.Weekdays {
		days[name] = day
	}
	week := newObjectNode(days)
	week.mapValues = &schemaNode{checkFurther: func(c *checker, value jsondoc.Value) {
		c.addError(value, codeHours, "%s must be named for a day of the week, in full and in lower case%s.",
			fieldLabel(value), formatSuggestion(value.Name(), spec.Weekdays))
	}}
	week.propertyNames = nil // the error above has its own suggestion
	return week
}

// formatClosedHint explains why {"status": "Closed"} lacks its times.
func formatClosedHint(day jsondoc.Value) string {
	if status := day.Get("status").Text(); status != "closed" && strings.EqualFold(status, "closed") {
		return `, or write "closed" in lower case`
	}
	return ""
}

func newVoiceSchema() *schemaNode {
	phrases := newListNode(newStringNode(1, 200))
	phrases.maxLength = 50
	return newObjectNode(properties{
		"positioning_statement": newStringNode(0, 280),
		"ideal_customer":        newStringNode(0, 500),
		"story":                 newStringNode(0, 4000),
		"specialties":           phrases,
		"accommodations":        phrases,
	})
}

func newSchemaOrgSchema() *schemaNode {
	return newObjectNode(properties{
		"schema_org_type":    newFormatNode(schemaTypeFormat),
		"schema_org_version": anyString,
		"context":            anyURL,
		"properties":         anyObject,
	}, "schema_org_type", "properties")
}
