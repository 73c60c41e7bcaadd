"""Downloads every kind of file with a client from openapi-python-client."""

import sys

from hopline_client import AuthenticatedClient, models
from hopline_client.api.campaigns import get_campaign_sheet
from hopline_client.api.import_and_export import export_links, get_import_sheet
from hopline_client.api.links import get_link_qr
from hopline_client.api.statistics import download_link_clicks, download_workspace_stats, get_link_stats

url, key, code, campaign, imported = sys.argv[1:]
client = AuthenticatedClient(url, key)


def want(part, operation, *path, **query):
    content = operation.sync(*path, client=client, **query).payload.read()
    assert part in content, (operation.__name__, query, content[:200])


want(b"\x89PNG", get_link_qr, code)
want(b"<svg", get_link_qr, code, format_=models.GetLinkQrFormat.SVG)
want(b"short_url", get_campaign_sheet, campaign)
want(b"PK\x03\x04", get_campaign_sheet, campaign, format_=models.GetCampaignSheetFormat.XLSX)
want(b"short_url", get_import_sheet, imported)
want(code.encode(), export_links)
want(b"PK\x03\x04", export_links, format_=models.ExportLinksFormat.XLSX)
want(code.encode(), download_link_clicks, code)
want(b"clicks", download_workspace_stats)
assert get_link_stats.sync(code, client=client).clicks == 1
