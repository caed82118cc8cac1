package demo

import (
	"cmp"
	"slices"
	"time"
)

type provider struct {
	ID        string `json:"provider_id"`
	Name      string `json:"name"`
	Specialty string `json:"specialty"`
}

var providers = []provider{
	{ID: "family", Name: "Family medicine team", Specialty: "check-ups, vaccines and everyday illness"},
	{ID: "children", Name: "Children's team", Specialty: "pediatrics"},
	{ID: "physio", Name: "Physiotherapy team", Specialty: "back, joint and sports injuries"},
}

type providerQuery struct {
	Words string `json:"q,omitempty" jsonschema:"Words in a provider's name or specialty"`
}

type providerDate struct {
	ProviderID string `json:"provider_id"`
	dateQuery
}

type appointmentRequest struct {
	PatientName string `json:"patient_name"`
	DateOfBirth string `json:"date_of_birth" jsonschema:"YYYY-MM-DD"`
	Reason      string `json:"reason"`
	ProviderID  string `json:"provider_id" jsonschema:"From the list of providers"`
	Date        string `json:"preferred_date" jsonschema:"YYYY-MM-DD"`
	Time        string `json:"preferred_time,omitempty" jsonschema:"HH:MM; the first free time if left out"`
}

type appointmentID struct {
	ID string `json:"appointment_id"`
}

// An appointmentChange keeps each field that it leaves out.
type appointmentChange struct {
	appointmentID
	Date string `json:"preferred_date,omitempty" jsonschema:"YYYY-MM-DD"`
	Time string `json:"preferred_time,omitempty" jsonschema:"HH:MM, one of the free times"`
}

// An appointment keeps nothing about the patient.
type appointment struct {
	appointmentID
	Status string `json:"status" jsonschema:"confirmed or cancelled"`
	providerDate
	Time string `json:"time"`
}

type clinic struct {
	Appointments recordList[appointment] `json:"appointments"`
	clock        clock
}

func newClinic(localClock clock) service {
	return &clinic{Appointments: newRecordList[appointment]("appointment", "APT"), clock: localClock}
}

func (c *clinic) listOperations() []*operation {
	const path = "/api/appointments/{appointment_id}"
	return append([]*operation{
		newOperation("GET /api/providers", "findProviders", "List or search the providers", searchProviders).withTool("find_provider"),
		newOperation("GET /api/availability", "getAvailability", "List a provider's free times on a date", c.getAvailability),
		newOperation("POST /api/appointments", "bookAppointment", "Book an appointment", c.bookAppointment).
			withSecurity(schemeBearer).withTool("book_appointment"),
		newOperation("GET "+path, "getAppointment", "Show an appointment", c.getAppointment).withSecurity(schemeBearer),
		newOperation("PATCH "+path, "modifyAppointment", "Move an appointment", c.modifyAppointment).withSecurity(schemeBearer),
		newOperation("DELETE "+path, "cancelAppointment", "Cancel an appointment", c.cancelAppointment).withSecurity(schemeBearer),
		c.clock.newHoursOperation(),
	}, listOAuthOperations()...)
}

func searchProviders(query providerQuery) (itemList[provider], error) {
	var found itemList[provider]
	for _, item := range providers {
		if matchesQuery(item.Name+" "+item.Specialty, query.Words) {
			found.Items = append(found.Items, item)
		}
	}
	return found, nil
}

func (c *clinic) getAvailability(query providerDate) (availabilityResponse, error) {
	return c.listFreeTimes(query, nil)
}

// listFreeTimes ignores replaced, an appointment that is being moved, which may be nil.
func (c *clinic) listFreeTimes(query providerDate, replaced *appointment) (availabilityResponse, error) {
	if !slices.ContainsFunc(providers, func(item provider) bool { return item.ID == query.ProviderID }) {
		return availabilityResponse{}, newNotFoundError("provider", query.ProviderID)
	}
	return c.clock.listFreeTimes(query.Date, []string{"09:00", "10:30", "13:00", "15:00"}, func(slot string) bool {
		return slices.ContainsFunc(c.Appointments.Records, func(booked *appointment) bool {
			return booked != replaced && booked.Status == statusConfirmed && booked.providerDate == query && booked.Time == slot
		})
	})
}

func (c *clinic) findTime(query providerDate, requestedTime string, replaced *appointment) (string, error) {
	availability, err := c.listFreeTimes(query, replaced)
	if err != nil {
		return "", err
	}
	return availability.selectTime(requestedTime)
}

func (c *clinic) bookAppointment(request appointmentRequest) (*appointment, error) {
	if _, err := time.Parse(time.DateOnly, request.DateOfBirth); err != nil {
		return nil, newInvalidError("date_of_birth is not YYYY-MM-DD")
	}
	query := providerDate{ProviderID: request.ProviderID, Date: request.Date}
	slot, err := c.findTime(query, request.Time, nil)
	if err != nil {
		return nil, err
	}
	id := c.Appointments.issueID()
	return c.Appointments.addRecord(appointment{ID: id, Status: statusConfirmed, providerDate: query, Time: slot}), nil
}

func (c *clinic) getAppointment(input appointmentID) (*appointment, error) {
	return c.Appointments.getRecord(input.ID)
}

func (c *clinic) modifyAppointment(change appointmentChange) (*appointment, error) {
	modified, err := c.Appointments.getRecord(change.ID)
	if err != nil {
		return nil, err
	}
	if modified.Status == statusCancelled {
		return nil, newInvalidError("%s is cancelled", change.ID)
	}
	query := providerDate{ProviderID: modified.ProviderID, Date: cmp.Or(change.Date, modified.Date)}
	slot, err := c.findTime(query, cmp.Or(change.Time, modified.Time), modified)
	if err != nil {
		return nil, err
	}
	modified.providerDate = query
	modified.Time = slot
	return modified, nil
}

func (c *clinic) cancelAppointment(input appointmentID) (*appointment, error) {
	cancelled, err := c.Appointments.getRecord(input.ID)
	if err != nil {
		return nil, err
	}
	cancelled.Status = statusCancelled
	return cancelled, nil
}
