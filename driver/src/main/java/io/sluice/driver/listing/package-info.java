/** The tables that database metadata answers with. */
@NullMarked
package io.sluice.driver.listing;

import org.jspecify.annotations.NullMarked;
