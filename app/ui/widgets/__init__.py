"""Controls, figures and QR codes, for pages and rooms."""
