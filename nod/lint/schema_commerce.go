package lint

import (
	"math"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var (
	authenticationMethod = newEnumNode("none", "api_key", "oauth2", "bearer")
	feedFormat           = newEnumNode("json", "xml", "csv", "jsonld")
	anyCount             = newIntegerNode(0)
)

func newCommerceSchema() *schemaNode {
	rail := newObjectNode(properties{
		"rail":              newStringNode(1, 0),
		"supported":         anyBoolean,
		"agent_endpoint":    anyURL,
		"min_amount":        anyAmount,
		"max_amount":        anyAmount,
		"currencies":        stringList,
		"settlement_window": anyString,
	}, "rail")
	level := newObjectNode(properties{
		"level":     newEnumNode(model.LevelAutonomous, model.LevelConfirm, model.LevelProhibited),
		"threshold": newObjectNode(properties{"amount_above": anyAmount, "currency": anyString, "applies_to_categories": stringList}),
		"rationale": anyString,
	}, "level")
	service := newObjectNode(properties{
		"service_type":                newStringNode(1, 0),
		"can_book_directly":           anyBoolean,
		"endpoint":                    anyURL,
		"modification_allowed":        anyBoolean,
		"max_party_size":              newIntegerNode(1),
		"max_booking_window_days":     anyCount,
		"min_lead_time_minutes":       anyCount,
		"cancellation_window_minutes": anyCount,
	}, "service_type", "can_book_directly")
	return newSectionNode(properties{
		spec.KeyPoliciesV2:          newPoliciesSchema(spec.KeyConfirmationV2),
		spec.KeyDiscovery:           newDiscoverySchema(),
		spec.KeyTransactions:        newTransactionsSchema(spec.KeyTermsV2, rail),
		spec.KeyInformation:         newInformationSchema(),
		spec.KeySupport:             newSupportSchema(),
		spec.KeyAuthorizationLevels: newMapNode(level),
		spec.KeyBookingCapabilities: newListNode(service),
		"notes":                     newStringNode(0, 4000),
	})
}

func newRateLimitSchema() *schemaNode {
	return newObjectNode(properties{"requests": newIntegerNode(1), "period": anyString})
}

// newRouteSchema has an endpoint that may be relative.
func newRouteSchema() *schemaNode {
	return newObjectNode(properties{"endpoint": anyString, "method": anyString})
}

func newMCPServerSchema() *schemaNode {
	return newObjectNode(properties{"url": anyURL, "capabilities": stringList, "authentication": authenticationMethod, "documentation": anyURL})
}

func newPoliciesSchema(confirmationKey string) *schemaNode {
	confirmation := newObjectNode(nil).allowKeys(spec.ListFlagNames()...).addProperties(properties{
		spec.KeyPurchasesAbove: anyAmount,
		"currency":             anyString,
		"subscription_signups": anyBoolean,
		"account_changes":      anyBoolean,
	})
	confirmation.checkUnknownKey = (*checker).checkUnknownFlag
	rateLimits := newMapNode(newRateLimitSchema())
	rateLimits.checkUnknownKey = (*checker).checkRateLimitName
	policies := newSectionNode(properties{
		spec.KeyAllowPurchases: anyBoolean,
		confirmationKey:        confirmation,
		spec.KeyRateLimits:     rateLimits,
		"authentication": newObjectNode(properties{
			"methods":          newListNode(authenticationMethod),
			"registration_url": anyURL,
			"documentation":    anyURL,
		}),
		"data_usage": newObjectNode(properties{
			"allow_caching":        anyBoolean,
			"cache_ttl_seconds":    anyCount,
			"allow_comparison":     anyBoolean,
			"allow_price_tracking": anyBoolean,
			"allow_training":       anyBoolean,
		}),
		"preferred_agent_identification": newObjectNode(properties{"header": anyString, "user_agent_prefix": anyString}),
		"human_fallback":                 newObjectNode(properties{"url": anyURL, "description": anyString}),
	})
	policies.checkUnknownKey = (*checker).reportUnknownPolicy
	return policies
}

func newDiscoverySchema() *schemaNode {
	parameter := newObjectNode(properties{"type": anyString, "required": anyBoolean, "description": anyString, "enum": anyArray})
	category := newObjectNode(properties{"name": anyString, "slug": anyString, "url": anyURL, "item_count": anyCount})
	categories := newListNode(category)
	category.addProperties(properties{"subcategories": categories})
	return newSectionNode(properties{
		"catalog": newObjectNode(properties{
			"type":        newEnumNode("product_feed", "service_list", "menu", "inventory", "custom"),
			"format":      feedFormat,
			"url":         anyURL,
			"total_items": anyCount,
			"updated_at":  newFormatNode(dateTimeFormat),
			"schema":      anyURL,
			"pagination":  newObjectNode(properties{"type": anyString, "page_size": newIntegerNode(1)}),
		}, "type", "format", "url"),
		"search": newObjectNode(properties{
			"endpoint":        anyURL,
			"method":          newEnumNode("GET", "POST"),
			"parameters":      newMapNode(parameter.allowKeys("default", "min", "max")),
			"response_format": anyString,
			"authentication":  authenticationMethod,
			"rate_limit":      newRateLimitSchema(),
		}, "endpoint", "method", "parameters", "response_format", "authentication"),
		"categories": categories,
		"sitemap":    anyURL,
		"openapi":    anyURL,
		"graphql":    anyURL,
		"mcp_server": newMCPServerSchema(),
		"feeds":      newMapNode(newObjectNode(properties{"url": anyURL, "format": feedFormat, "update_frequency": anyString})),
	}).allowKeys("llms_txt")
}

func newTransactionsSchema(termsKey string, paymentMethod *schemaNode) *schemaNode {
	newTermsSchema := func(members properties) *schemaNode {
		return newObjectNode(properties{"url": anyURL, "summary": anyString}).addProperties(members)
	}
	members := properties{
		"capabilities": newListNode(newEnumNode(spec.TransactionKinds...)),
		"promotions":   newObjectNode(properties{"coupon_validation": newRouteSchema(), "active_promotions_feed": anyURL}),
		termsKey: newObjectNode(properties{
			"returns": newTermsSchema(properties{
				"window_days":            anyCount,
				"conditions":             stringList,
				"refund_method":          anyString,
				"restocking_fee_percent": newNumberNode(0, 100),
			}),
			"cancellation": newTermsSchema(properties{"window_minutes": anyCount}),
			"price_match":  newTermsSchema(properties{"available": anyBoolean}),
		}),
		"terms_of_service": anyURL,
		"privacy_policy":   anyURL,
	}
	transaction := newTransactionSchema(paymentMethod)
	for _, kind := range spec.TransactionKinds {
		members[kind] = transaction
	}
	// The protocol's schemas allow null for booking alone.
	booking := *transaction
	booking.kinds = []jsondoc.Kind{jsondoc.Object, jsondoc.Null}
	members["booking"] = &booking
	return newSectionNode(members)
}

func newTransactionSchema(paymentMethod *schemaNode) *schemaNode {
	oauth2 := properties{"authorization_url": anyURL, "token_url": anyURL, "scopes": stringList}
	return newObjectNode(properties{
		"type":            anyString,
		"endpoint":        anyURL,
		"method":          anyString,
		"authentication":  authenticationMethod,
		"documentation":   anyURL,
		"oauth2":          newObjectNode(oauth2, "authorization_url", "token_url", "scopes"),
		"cart_api":        newMapNode(newRouteSchema()),
		"payment_methods": newListNode(paymentMethod),
		"currencies":      stringList,
		"tax_handling":    anyString,
		"shipping":        newObjectNode(properties{"methods_endpoint": anyString, "estimate_endpoint": anyString, "regions": stringList}),
		"plans_endpoint":  anyURL,
	}).allowKeys(
		"required_fields", "optional_fields", "availability_endpoint", "cancellation_endpoint", "modification_endpoint",
		"cancellation_policy", "max_party_size")
}

func newInformationSchema() *schemaNode {
	liveData := newObjectNode(properties{
		"endpoint":          anyURL,
		"method":            anyString,
		"authentication":    authenticationMethod,
		"freshness":         anyString,
		"currency":          anyString,
		"includes_tax":      anyBoolean,
		"response_schema":   anyObject,
		"response_includes": stringList,
	})
	thirdParty := newObjectNode(properties{"platform": anyString, "url": anyURL, "rating": anyNumber}).allowKeys("total_reviews")
	aggregation := properties{"average_rating": anyNumber, "total_reviews": newIntegerNode(math.Inf(-1)), "rating_distribution": anyObject}
	return newSectionNode(properties{
		"inventory": liveData,
		"pricing":   liveData,
		"hours":     liveData,
		"reviews": newObjectNode(properties{
			"endpoint":    anyURL,
			"method":      anyString,
			"aggregation": newObjectNode(aggregation),
			"third_party": newListNode(thirdParty),
		}),
		"faq":                newObjectNode(properties{"url": anyURL, "format": anyString, "topics": stringList}),
		"structured_content": newObjectNode(properties{"schema_org": anyURL, "json_ld_pages": newListNode(anyURL)}),
	})
}

func newSupportSchema() *schemaNode {
	channel := newObjectNode(properties{
		"type":                   anyString,
		"url":                    anyURL,
		"address":                anyString,
		"number":                 anyString,
		"protocol":               anyString,
		"expected_response_time": anyString,
		"agent_compatible":       anyBoolean,
	}).allowKeys("hours", "capabilities")
	return newSectionNode(properties{
		"order_tracking": newObjectNode(properties{"endpoint": anyURL, "method": anyString, "authentication": anyString}),
		"returns": newObjectNode(properties{
			"initiate_endpoint": anyURL,
			"method":            anyString,
			"authentication":    anyString,
			"required_fields":   stringList,
		}),
		"contact":  newObjectNode(properties{"channels": newListNode(channel), "mcp_server": newMCPServerSchema()}),
		"webhooks": newObjectNode(properties{"available_events": stringList, "registration_endpoint": anyURL, "documentation": anyURL}),
	})
}
