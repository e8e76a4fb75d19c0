/* Every word in these productions arrives as an IDENTIFIER, keyword or not: see WordClassifier. */

List<Field> FieldList() :
{
    final List<Field> fields = new ArrayList<Field>();
}
{
    <LPAREN> [ AddField(fields) ( LOOKAHEAD(2) <COMMA> AddField(fields) )* [ <COMMA> ] ] <RPAREN>
    { return fields; }
}

void AddField(List<Field> fields) :
{
    final SqlIdentifier name;
    final DataType type;
}
{
    name = SimpleIdentifier() type = DeclaredType() { TypeNames.addField(fields, name, type); }
}

DataType DeclaredType() :
{
    final Span s;
    final DataType element;
    final List<Field> fields;
    final StringBuilder name = new StringBuilder();
    final List<Integer> sizes = new ArrayList<Integer>();
    
}
{
    LOOKAHEAD({ getToken(1).image.equalsIgnoreCase("ARRAY") && getToken(2).kind != LT })
    <IDENTIFIER> <LPAREN> element = DeclaredType() <RPAREN> { return DataType.array(element); }
|
    LOOKAHEAD({ getToken(1).image.equalsIgnoreCase("ARRAY") })
    <IDENTIFIER> <LT> element = DeclaredType() <GT> { return DataType.array(element); }
|
    LOOKAHEAD({ getToken(1).image.equalsIgnoreCase("STRUCT") })
    <IDENTIFIER> { s = span(); } fields = FieldList() { return TypeNames.struct(fields, s.pos()); }
|
    <IDENTIFIER> { s = span(); name.append(token.image); }
    AddTypeWords(name)
    [ <LPAREN> AddTypeSize(sizes) [ <COMMA> AddTypeSize(sizes) ] <RPAREN> AddTypeWords(name) ]
    { return TypeNames.resolve(name.toString(), sizes, s.pos()); }
}

void AddTypeWords(StringBuilder name) : {}
{
    (
        LOOKAHEAD(<IDENTIFIER>, { !takesConstraints || !TableElements.beginsConstraint(getToken(1).image) })
        <IDENTIFIER> { name.append(' ').append(token.image); }
    )*
}

void AddTypeSize(List<Integer> sizes) : {}
{
    <UNSIGNED_INTEGER_LITERAL> {
        sizes.add(new BigDecimal(token.image).min(BigDecimal.valueOf(Integer.MAX_VALUE)).intValue());
    }
}

SqlTypeNameSpec CastType() :
{
    final DataType type;
}
{
    type = DeclaredType() { return new DeclaredTypeSpec(type, getPos()); }
}
