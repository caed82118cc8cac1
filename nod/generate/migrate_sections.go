package generate

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
)

// version2Keys are the members of the commerce extension that a half-migrated manifest may have at its top level.
var version2Keys = []string{spec.KeyPoliciesV2, spec.KeyAuthorizationLevels, spec.KeyBookingCapabilities}

// moveSections moves each top-level section into the commerce extension, which takes the position of the first one.
func (d *Draft) moveSections(root jsondoc.Value, manifest *orderedObject) error {
	extensions := root.Get(spec.KeyExtensions)
	existing := extensions.Get(spec.CommerceExtension)
	isMalformed := func(value jsondoc.Value) bool { return value.Given() && value.Kind() != jsondoc.Object }
	if isMalformed(extensions) || isMalformed(existing) {
		return errors.New("extensions and each extension in it must be objects; fix that first")
	}
	commerce := copyObject(existing)
	for section := range root.Members() {
		name := getExtensionKey(section)
		if name == "" {
			continue
		}
		if commerce.findIndex(name) >= 0 {
			return fmt.Errorf("%s is both at the top level and in the %s extension; merge the two by hand first",
				section.Name(), spec.CommerceExtension)
		}
		migrated, err := d.migrateSection(section)
		if err != nil {
			return err
		}
		commerce.setMember(name, migrated)
		if manifest.findIndex(spec.KeyExtensions) < 0 {
			(*manifest)[manifest.findIndex(section.Name())].name = spec.KeyExtensions
		}
		manifest.removeMember(section.Name())
	}
	if len(commerce) > 0 {
		migratedExtensions := copyObject(extensions)
		migratedExtensions.setMember(spec.CommerceExtension, commerce)
		manifest.setMember(spec.KeyExtensions, migratedExtensions)
	}
	return nil
}

// getExtensionKey returns the key of a top-level member inside the commerce extension, or "" if the member stays.
func getExtensionKey(section jsondoc.Value) string {
	name := section.Name()
	isContainer := section.Kind() == jsondoc.Object || section.Kind() == jsondoc.Array
	switch {
	case name == spec.KeyPoliciesV1:
		return spec.KeyPoliciesV2
	case slices.Contains(spec.Sections, name), isContainer && slices.Contains(version2Keys, name):
		return name
	}
	return ""
}

// migrateSection returns the section's v0.2 form, as a value for an orderedObject.
func (d *Draft) migrateSection(original jsondoc.Value) (any, error) {
	switch {
	case original.Kind() != jsondoc.Object:
	case original.Name() == spec.KeyPoliciesV1:
		return copyWithRenamedKey(original, spec.KeyConfirmationV1, spec.KeyConfirmationV2)
	case original.Name() == spec.KeyTransactions:
		return d.migrateTransactions(original)
	}
	return jsontext.Value(original.Raw()), nil
}

func copyWithRenamedKey(original jsondoc.Value, oldKey, newKey string) (orderedObject, error) {
	section := copyObject(original)
	index := section.findIndex(oldKey)
	if index < 0 {
		return section, nil
	}
	if section.findIndex(newKey) >= 0 {
		return nil, fmt.Errorf("%s has both %s and %s; merge the two by hand first", original.Name(), oldKey, newKey)
	}
	section[index].name = newKey
	return section, nil
}

func (d *Draft) migrateTransactions(original jsondoc.Value) (orderedObject, error) {
	transactions, err := copyWithRenamedKey(original, spec.KeyTermsV1, spec.KeyTermsV2)
	if err != nil {
		return nil, err
	}
	for _, kind := range spec.TransactionKinds {
		if methods := original.Get(kind, "payment_methods"); methods.Kind() == jsondoc.Array {
			transaction := copyObject(original.Get(kind))
			transaction.setMember("payment_methods", d.migratePaymentMethods(methods))
			transactions.setMember(kind, transaction)
		}
	}
	return transactions, nil
}

// migratePaymentMethods rewrites "paypal" as {"rail": "paypal"}. It appends to one buffer, since the list can be long.
func (d *Draft) migratePaymentMethods(methods jsondoc.Value) jsontext.Value {
	rails := jsontext.Value("[")
	for method := range methods.Children() {
		if len(rails) > 1 {
			rails = append(rails, ',')
		}
		switch {
		case method.Text() == "credit_card":
			d.addNote(`Wrote the payment method "credit_card" as the rail "card", its name in v0.2.`)
			rails = append(rails, `{"rail":"card"}`...)
		case method.Kind() == jsondoc.String:
			rails = append(rails, `{"rail":`+method.Raw()+`}`...)
		default:
			rails = append(rails, method.Raw()...)
		}
	}
	return append(rails, ']')
}
