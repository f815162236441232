"""Vector primitives, sparse products, quadrature and threads. Nothing here knows of people or items."""
