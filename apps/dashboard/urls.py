"""The pages."""

from apps.dashboard import pages
from controlplane.url_tables import routes_in

urlpatterns = routes_in(pages)
