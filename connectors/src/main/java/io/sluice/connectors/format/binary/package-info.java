/** The format whose payloads are not decoded. */
@NullMarked
package io.sluice.connectors.format.binary;

import org.jspecify.annotations.NullMarked;
