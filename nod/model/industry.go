package model

import (
	"cmp"
	"strings"
)

// An Industry is a set of lines of business. It decides whether a generic endpoint serves an action such as order_food.
type Industry uint8

// The industries that have actions of their own.
const (
	Food Industry = 1 << iota
	Lodging
	otherIndustry // only in the action table: any business that is neither
)

// serves reports whether a generic endpoint in this industry serves a specific action.
func (i Industry) serves(action *Action) bool {
	return cmp.Or(i, otherIndustry)&action.industry != 0
}

// IndustryOfType returns the industry of a v0.1 business.type.
func IndustryOfType(businessType string) Industry {
	switch strings.ToLower(businessType) {
	case "restaurant":
		return Food
	case "hotel":
		return Lodging
	}
	return 0
}

// IndustryOfNAICS returns the industry of a NAICS code.
func IndustryOfNAICS(code string) Industry {
	switch {
	case strings.HasPrefix(code, "722"):
		return Food
	case strings.HasPrefix(code, "721"):
		return Lodging
	}
	return 0
}
