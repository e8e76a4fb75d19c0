package io.sluice.driver.frame;

/** An object or an array that is a member of type ANY. As a String it would be taken for text. */
public record JsonMember(String json) {
  @Override
  public String toString() {
    return json;
  }
}
