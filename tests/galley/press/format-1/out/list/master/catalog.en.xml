<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE Catalog SYSTEM "catalog.dtd">
<Catalog publication="list" base="master" xml:lang="en">
<Section id="nb04f5f3aea6a43e1" item="list"><Name>Tool List</Name>
<Section id="nf5692728f08bfa78" item="saws"><Name>Saws</Name>
<ProductListing id="n1d5578f40a2d9b4f" item="T1"><Name>Bow saw</Name><Image file="photo.png"/><Field name="code"><Barcode type="ean13" value="4006381333931"/></Field><Field name="risk"><Symbol file="sharp.svg" type="hazard" value="sharp">sharp</Symbol></Field><Package sku="T1"><PriceRef sku="T1"/></Package></ProductListing></Section>
<Section id="nb6ba5df810119b85" item="vices"><Name>Vices</Name>
<Figure id="n4be3453240439942" item="F1"><Name>Disc</Name><Image data="PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA0MCA0MCI+PGNpcmNsZSBjeD0iMjAiIGN5PSIyMCIgcj0iMjAiLz48L3N2Zz4="/></Figure>
<ProductListing id="n133a6d5bbfc1bfb7" item="T2"><Name>Bench vice</Name><Package sku="T2"><PriceRef sku="T2"/></Package></ProductListing></Section></Section></Catalog>
