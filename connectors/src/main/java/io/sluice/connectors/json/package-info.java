/** The JSON format. */
@NullMarked
package io.sluice.connectors.json;

import org.jspecify.annotations.NullMarked;
