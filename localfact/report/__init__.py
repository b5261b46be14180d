"""What is made of finished results: distributions, lists of suspects, and the page that draws them."""
