/** The JSON format. */
@NullMarked
package io.sluice.connectors.format.json;

import org.jspecify.annotations.NullMarked;
