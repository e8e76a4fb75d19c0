/** TLS for the clients inside sources, from PEM files. */
@NullMarked
package io.sluice.connectors.tls;

import org.jspecify.annotations.NullMarked;
