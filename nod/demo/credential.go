package demo

// GetCredential returns the published credential of a demo host, and "" for any other. It fits pipeline.Options.DemoCredential.
func GetCredential(host string) string {
	if IsDemo(host) {
		return Credential
	}
	return ""
}
