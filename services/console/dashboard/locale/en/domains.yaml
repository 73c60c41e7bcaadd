terms:
  field:
    preview: Preview card
  audit:
    domain_file.put: Uploaded a domain's file
    domain_file.delete: Deleted a domain's file
  certificate:
    valid: Valid
    expiring: Certificate expires soon
    expired: Certificate expired
    pending: Being ordered
    failed: No certificate
    not_covered: Not in the certificate
    unmanaged: Not managed here
  certificate_hint:
    valid: Visitors can open this domain over HTTPS.
    expiring: In less than ten days, browsers will refuse this domain's HTTPS links.
    expired: Browsers refuse this domain's HTTPS links.
    pending: This usually takes a few seconds. Reload the page to see how it went.
    failed: Check that the domain's DNS points at this server, and that port 80 or 443 is open to the internet.
    not_covered: The server's certificate file lacks this name. An administrator can replace it, or set --acme-email.
    unmanaged: Hopline serves no HTTPS for this domain. Either a proxy in front does, or an administrator can set --tls-listen and --acme-email.
