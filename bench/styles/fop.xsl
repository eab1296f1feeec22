<?xml version="1.0" encoding="UTF-8"?>
<!-- A catalog and its prices as XSL-FO, on the benchmark's page, with running heads, page references and
     indexes. Each letter is a page sequence, which is how FOP is meant to be given a long book. -->
<xsl:transform version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
               xmlns:fo="http://www.w3.org/1999/XSL/Format">
  <xsl:import href="shared.xsl"/>

  <xsl:template match="Catalog">
    <fo:root font-family="Text, sans-serif" font-size="7pt" line-height="8.5pt">
      <fo:layout-master-set>
        <xsl:call-template name="master"><xsl:with-param name="columns" select="2"/></xsl:call-template>
        <xsl:call-template name="master"><xsl:with-param name="columns" select="4"/></xsl:call-template>
      </fo:layout-master-set>
      <xsl:for-each select="//Section | //Letter">
        <xsl:call-template name="pages"><xsl:with-param name="columns" select="2"/></xsl:call-template>
      </xsl:for-each>
      <xsl:for-each select="Index">
        <xsl:call-template name="pages"><xsl:with-param name="columns" select="4"/></xsl:call-template>
      </xsl:for-each>
    </fo:root>
  </xsl:template>

  <xsl:template name="master">
    <xsl:param name="columns"/>
    <fo:simple-page-master master-name="in-{$columns}" page-width="210mm" page-height="297mm" margin="8mm 15mm">
      <fo:region-body margin="7mm 0" column-count="{$columns}" column-gap="5mm"/>
      <fo:region-before extent="5mm"/>
      <fo:region-after extent="4mm"/>
    </fo:simple-page-master>
  </xsl:template>

  <xsl:template name="pages">
    <xsl:param name="columns"/>
    <fo:page-sequence master-reference="in-{$columns}">
      <fo:static-content flow-name="xsl-region-before">
        <fo:block><fo:retrieve-marker retrieve-class-name="name" retrieve-position="first-including-carryover"/></fo:block>
        <fo:block text-align="end">
          <fo:retrieve-marker retrieve-class-name="name" retrieve-position="last-starting-within-page"/>
        </fo:block>
      </fo:static-content>
      <fo:static-content flow-name="xsl-region-after">
        <fo:block text-align="center"><fo:page-number/></fo:block>
      </fo:static-content>
      <fo:flow flow-name="xsl-region-body">
        <fo:block font-size="12pt" line-height="16pt" font-weight="bold">
          <xsl:copy-of select="@id"/>
          <xsl:value-of select="Name | @value | @title"/>
        </fo:block>
        <xsl:apply-templates select="self::Index" mode="terms"/>
        <xsl:apply-templates select="(self::Section/* | self::Letter/following-sibling::*[1])[1]" mode="run"/>
      </fo:flow>
    </fo:page-sequence>
  </xsl:template>

  <!-- A node and its following siblings, up to the next letter. -->
  <xsl:template match="*" mode="run">
    <xsl:apply-templates select="self::*[not(self::Name or self::Section)]"/>
    <xsl:apply-templates select="following-sibling::*[1]" mode="run"/>
  </xsl:template>
  <xsl:template match="Letter" mode="run"/>

  <xsl:template match="GroupListing | SubstanceListing">
    <fo:block id="{@id}" space-before="4pt">
      <fo:marker marker-class-name="name"><xsl:value-of select="substring(Name, 1, 60)"/></fo:marker>
      <xsl:apply-templates select="*"/>
    </fo:block>
  </xsl:template>

  <xsl:template match="ProductListing | Text | Figure">
    <fo:block id="{@id}" space-before="1.5pt" start-indent="6pt"><xsl:apply-templates select="*"/></fo:block>
  </xsl:template>

  <xsl:template match="Name">
    <fo:block font-weight="bold" keep-with-next.within-column="always"><xsl:apply-templates/></fo:block>
  </xsl:template>

  <xsl:template match="Field | title | p | li | br">
    <fo:block><xsl:apply-templates/></fo:block>
  </xsl:template>

  <xsl:template match="Package">
    <fo:block text-align-last="justify">
      <xsl:value-of select="concat(@sku, ' ', .)"/>
      <fo:leader leader-pattern="space"/>
      <xsl:call-template name="price"/>
    </fo:block>
  </xsl:template>

  <xsl:template match="XRef">
    <fo:block space-before="4pt">
      <fo:inline font-weight="bold"><xsl:value-of select="Name"/></fo:inline>
      <xsl:value-of select="concat(', see ', See, ', p. ')"/>
      <fo:page-number-citation ref-id="{@target}"/>
    </fo:block>
  </xsl:template>

  <xsl:template match="Link">
    <xsl:value-of select="concat(., ', p. ')"/>
    <fo:page-number-citation ref-id="{@target}"/>
  </xsl:template>

  <xsl:template match="i"><fo:inline font-style="italic"><xsl:apply-templates/></fo:inline></xsl:template>
  <xsl:template match="b"><fo:inline font-weight="bold"><xsl:apply-templates/></fo:inline></xsl:template>
  <xsl:template match="sub"><fo:inline font-size="70%" baseline-shift="-1pt" line-height="0"><xsl:apply-templates/></fo:inline></xsl:template>
  <xsl:template match="sup"><fo:inline font-size="70%" baseline-shift="2pt" line-height="0"><xsl:apply-templates/></fo:inline></xsl:template>

  <xsl:template match="tgroup">
    <fo:table table-layout="fixed" width="100%">
      <xsl:for-each select="colspec">
        <fo:table-column column-width="proportional-column-width({2 + 3 * (position() = last())})"/>
      </xsl:for-each>
      <xsl:for-each select="thead"><fo:table-header font-weight="bold"><xsl:apply-templates/></fo:table-header></xsl:for-each>
      <fo:table-body><xsl:apply-templates select="tbody/row"/></fo:table-body>
    </fo:table>
  </xsl:template>

  <xsl:template match="row">
    <fo:table-row><xsl:copy-of select="@id"/><xsl:apply-templates select="entry"/></fo:table-row>
  </xsl:template>

  <xsl:template match="entry">
    <fo:table-cell number-rows-spanned="{1 + sum(@morerows)}" border-bottom="0.25pt solid">
      <xsl:copy-of select="@id"/>
      <xsl:attribute name="number-columns-spanned"><xsl:call-template name="span"/></xsl:attribute>
      <fo:block><xsl:apply-templates/></fo:block>
    </fo:table-cell>
  </xsl:template>

  <xsl:template match="Index" mode="terms"><xsl:call-template name="terms"/></xsl:template>

  <xsl:template match="Key" mode="index">
    <fo:block>
      <xsl:value-of select="@value"/>
      <xsl:for-each select="key('same-term', concat(@type, ' ', @value))">
        <xsl:text>, </xsl:text>
        <fo:page-number-citation ref-id="{ancestor::*[@id][1]/@id}"/>
      </xsl:for-each>
    </fo:block>
  </xsl:template>
</xsl:transform>
