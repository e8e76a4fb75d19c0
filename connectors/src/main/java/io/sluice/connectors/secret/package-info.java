/**
 * What readers must not learn: the rest of an address, and the content of the gateway's own files.
 */
@NullMarked
package io.sluice.connectors.secret;

import org.jspecify.annotations.NullMarked;
