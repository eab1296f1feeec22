<?xml version="1.0" encoding="UTF-8"?>
<!-- A catalog and its prices as a Typst document, with page references and indexes. It has no running heads,
     which is in Typst's favour. Text goes into strings, so that none is read as markup. -->
<xsl:transform version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="shared.xsl"/>
  <xsl:output method="text"/>

  <xsl:template match="Catalog">
    <xsl:text>#set page(paper: "a4", margin: 15mm, columns: 2, numbering: "1")
#set columns(gutter: 5mm)
#set text(font: "Noto Sans", size: 7pt, top-edge: 6.5pt, bottom-edge: -2pt)
#set par(leading: 0pt, spacing: 0pt)
#set table(inset: (x: 1pt, y: 0pt), stroke: (x: none, y: 0.25pt))
#show heading: set text(size: 12pt)
#let at(target) = ref(target, form: "page", supplement: none)
#let name(body) = block(above: 4pt, sticky: true, strong(body))
#let product(body) = block(above: 1.5pt, inset: (left: 6pt), body)
#let package(label, price) = block(label + h(1fr) + price)
#let see(from, to, target) = block(above: 4pt, strong(from) + ", see " + to + ", p. " + at(target))
#{
</xsl:text>
    <xsl:apply-templates select="*[not(self::Index)]"/>
    <xsl:apply-templates select="Index"/>
    <xsl:text>}&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="Section | GroupListing | SubstanceListing | Text | Figure | thead | tbody | row">
    <xsl:apply-templates select="*"/>
    <xsl:if test="not(Name or entry)"><xsl:call-template name="label"/></xsl:if>
  </xsl:template>

  <xsl:template match="ProductListing">
    <xsl:text>product({</xsl:text>
    <xsl:if test="not(Name)"><xsl:call-template name="label"/></xsl:if>
    <xsl:apply-templates select="*"/>
    <xsl:text>})&#10;</xsl:text>
  </xsl:template>

  <!-- Only what is referred to gets a label. -->
  <xsl:template name="label">
    <xsl:if test="@id and (Key or entry/Key or key('references', @id))">
      <xsl:value-of select="concat('[#metadata(none)&lt;', @id, '>]; ')"/>
    </xsl:if>
  </xsl:template>

  <xsl:template match="Name">
    <xsl:value-of select="concat(substring('heading', 1 div boolean(parent::Section)),
                                 substring('name', 1 div not(parent::Section)), '({')"/>
    <xsl:for-each select="parent::*[not(self::entry)]"><xsl:call-template name="label"/></xsl:for-each>
    <xsl:apply-templates/>
    <xsl:text>})&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="Letter">heading(level: 2, {<xsl:apply-templates select="@value"/>})&#10;</xsl:template>
  <xsl:template match="Field | title | p | li">block({<xsl:apply-templates/>})&#10;</xsl:template>
  <xsl:template match="i">emph({<xsl:apply-templates/>}); </xsl:template>
  <xsl:template match="b">strong({<xsl:apply-templates/>}); </xsl:template>
  <xsl:template match="sub">sub({<xsl:apply-templates/>}); </xsl:template>
  <xsl:template match="sup">super({<xsl:apply-templates/>}); </xsl:template>
  <xsl:template match="br">linebreak(); </xsl:template>
  <xsl:template match="Link"><xsl:apply-templates/>", p. "; at(&lt;<xsl:value-of select="@target"/>>); </xsl:template>

  <xsl:template match="Package">
    <xsl:text>package(</xsl:text>
    <xsl:call-template name="string"><xsl:with-param name="text" select="concat(@sku, ' ', .)"/></xsl:call-template>
    <xsl:text>, </xsl:text>
    <xsl:call-template name="string">
      <xsl:with-param name="text"><xsl:call-template name="price"/></xsl:with-param>
    </xsl:call-template>
    <xsl:text>)&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="XRef">
    <xsl:text>see({</xsl:text>
    <xsl:apply-templates select="Name/node()"/>
    <xsl:text>}, {</xsl:text>
    <xsl:apply-templates select="See/node()"/>
    <xsl:value-of select="concat('}, &lt;', @target, '>)&#10;')"/>
  </xsl:template>

  <xsl:template match="tgroup">
    <xsl:value-of select="concat('table(columns: (2fr,) * ', @cols - 1, ' + (5fr,), ')"/>
    <xsl:for-each select="thead">table.header(<xsl:apply-templates select="."/>), </xsl:for-each>
    <xsl:apply-templates select="tbody"/>
    <xsl:text>)&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="entry">
    <xsl:value-of select="concat('table.cell(rowspan: ', 1 + sum(@morerows), ', colspan: ')"/>
    <xsl:call-template name="span"/>
    <xsl:text>, {</xsl:text>
    <xsl:for-each select="parent::row[not(current()/preceding-sibling::entry)] | ."><xsl:call-template name="label"/></xsl:for-each>
    <xsl:apply-templates/>
    <xsl:text>}), </xsl:text>
  </xsl:template>

  <xsl:template match="Index">
    <xsl:text>page(columns: 4, {heading({</xsl:text>
    <xsl:apply-templates select="@title"/>
    <xsl:text>})&#10;</xsl:text>
    <xsl:call-template name="terms"/>
    <xsl:text>})&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="Key" mode="index">
    <xsl:text>block({</xsl:text>
    <xsl:apply-templates select="@value"/>
    <xsl:for-each select="key('same-term', concat(@type, ' ', @value))">
      <xsl:value-of select="concat('&quot;, &quot;; at(&lt;', ancestor::*[@id][1]/@id, '>); ')"/>
    </xsl:for-each>
    <xsl:text>})&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="text() | @*">
    <xsl:call-template name="string"><xsl:with-param name="text" select="."/></xsl:call-template>
    <xsl:text>; </xsl:text>
  </xsl:template>

  <!-- Stand-ins for the two characters that a string would need escaped take the same room. -->
  <xsl:template name="string">
    <xsl:param name="text"/>
    <xsl:value-of select="concat('&quot;', translate($text, '&quot;\', '″/'), '&quot;')"/>
  </xsl:template>
</xsl:transform>
