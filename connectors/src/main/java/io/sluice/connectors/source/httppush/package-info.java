/** The source that is fed by POST requests to the gateway. */
@NullMarked
package io.sluice.connectors.source.httppush;

import org.jspecify.annotations.NullMarked;
