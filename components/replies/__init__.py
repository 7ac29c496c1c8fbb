"""From a request of the page to its reply. Nothing here knows of Dash or HTTP."""
